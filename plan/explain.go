package plan

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/braid/braid/internal/memory"
)

// Profile is what a run of a plan measured, by processor and stream id.
type Profile struct {
	Processors []ProcessorProfile
	Streams    []StreamProfile
	Elapsed    time.Duration
}

// ProcessorProfile is what a processor did.
type ProcessorProfile struct {
	Rows int64 // of its output
	// Time is summed over workers, and leaves out the processors before and after.
	Time                     time.Duration
	PeakMemory, SpilledBytes int64
	Note                     string // such as the strategy that it chose
}

// StreamProfile is what a stream carried. A stream between fused processors moves no bytes.
type StreamProfile struct{ Rows, Bytes int64 }

// NewProfile returns an empty profile of the plan.
func (p *PhysicalPlan) NewProfile() *Profile {
	return &Profile{Processors: make([]ProcessorProfile, len(p.Processors)), Streams: make([]StreamProfile, len(p.Streams))}
}

func (p *Processor) describe() (string, []string) {
	name, details := p.Core.Describe()
	for _, in := range p.Inputs {
		if len(in.Ordering) > 0 {
			details = append(details, "merge by: "+list(in.Ordering, ColumnOrder.String))
		}
	}
	details = optional(details, "then filter", p.Post.Filter)
	if slices.ContainsFunc(p.Post.Projection, func(e *Expr) bool { return e.Op != OpColumn }) {
		details = optional(details, "project", p.Post.Projection...)
	}
	if p.Post.Offset > 0 {
		details = append(details, fmt.Sprint("offset ", p.Post.Offset))
	}
	if p.Post.Limited {
		details = append(details, fmt.Sprint("limit ", p.Post.Limit))
	}
	return name, details
}

// JSON describes every processor and stream, with what the profile measured unless it is nil.
func (p *PhysicalPlan) JSON(profile *Profile) string {
	type object = map[string]any
	processors, streams := []object{}, []object{}
	for id, processor := range p.Processors {
		name, details := processor.describe()
		o := object{
			"id": id, "node": processor.Node, "stage": processor.Stage, "core": name, "details": append([]string{}, details...),
			"output": processor.Output.Kind.String(), "estimate": math.Round(min(processor.Estimate, math.MaxInt64)),
		}
		if profile != nil {
			m := profile.Processors[id]
			o["rows"], o["time_ms"], o["peak_memory"], o["spilled_bytes"], o["note"] = m.Rows, milliseconds(m.Time), m.PeakMemory, m.SpilledBytes, m.Note
		}
		processors = append(processors, o)
	}
	for id, s := range p.Streams {
		o := object{"id": id, "source": s.SourceProcessor, "dest": s.DestProcessor, "input": s.DestInput, "type": s.Type.String()}
		if profile != nil {
			o["rows"], o["bytes"] = profile.Streams[id].Rows, profile.Streams[id].Bytes
		}
		streams = append(streams, o)
	}
	whole := object{"gateway": p.GatewayNodeID, "processors": processors, "streams": streams}
	if profile != nil {
		whole["time_ms"] = milliseconds(profile.Elapsed)
	}
	text, _ := json.Marshal(whole) // numbers and strings always encode
	return string(text)
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// Text draws the plan as a tree of stages, the result on top, with what the profile measured unless it is nil.
func (p *PhysicalPlan) Text(profile *Profile) string {
	t := tree{plan: p, profile: profile, members: map[int][]int{}, inputs: map[int][]int{}, outputs: map[int][]int{}, drawn: map[int]bool{}}
	for id, processor := range p.Processors {
		t.members[processor.Stage] = append(t.members[processor.Stage], id)
	}
	for id, s := range p.Streams {
		source, dest := p.Processors[s.SourceProcessor].Stage, p.Processors[s.DestProcessor].Stage
		if t.outputs[source] = append(t.outputs[source], id); !slices.Contains(t.inputs[dest], source) {
			t.inputs[dest] = append(t.inputs[dest], source)
		}
	}
	t.draw(p.Processors[len(p.Processors)-1].Stage, "", "")
	if profile != nil {
		fmt.Fprintf(&t.text, "Total: %.3f ms\n", milliseconds(profile.Elapsed))
	}
	return strings.TrimSuffix(t.text.String(), "\n")
}

// tree indexes a plan by stage.
type tree struct {
	plan                     *PhysicalPlan
	profile                  *Profile
	members, inputs, outputs map[int][]int
	drawn                    map[int]bool
	text                     strings.Builder
}

func (t *tree) draw(stage int, lead, indent string) {
	first := &t.plan.Processors[stage]
	name, details := first.describe()
	if t.drawn[stage] {
		fmt.Fprintf(&t.text, "%s%s %s, as above\n", lead, name, strings.Join(details, " "))
		return
	}
	t.drawn[stage] = true
	if len(t.plan.Nodes) > 1 {
		name += " on " + list(t.members[stage], func(id int) string { return fmt.Sprint("n", t.plan.Processors[id].Node) })
	}
	if first.Estimate > 0 {
		name += fmt.Sprintf("  ~%.0f rows", first.Estimate)
	}
	fmt.Fprintf(&t.text, "%s%s\n", lead, name)
	bar := "   "
	if len(t.inputs[stage]) > 0 {
		bar = "│  "
	}
	for _, detail := range slices.Concat(details, t.routing(stage), t.measured(stage)) {
		fmt.Fprintf(&t.text, "%s%s%s\n", indent, bar, detail)
	}
	for i, input := range t.inputs[stage] {
		if i < len(t.inputs[stage])-1 {
			t.draw(input, indent+"├─ ", indent+"│  ")
		} else {
			t.draw(input, indent+"└─ ", indent+"   ")
		}
	}
}

func (t *tree) routing(stage int) []string {
	remote, bytes := 0, int64(0)
	for _, id := range t.outputs[stage] {
		if t.plan.Streams[id].Type == Remote {
			if remote++; t.profile != nil {
				bytes += t.profile.Streams[id].Bytes
			}
		}
	}
	if remote == 0 {
		return nil
	}
	output := t.plan.Processors[stage].Output
	text := "output: " + output.Kind.String()
	if output.Kind == ByHash {
		text += " " + columnList(output.Columns)
	}
	if text += fmt.Sprintf(", %d LOCAL and %d REMOTE streams", len(t.outputs[stage])-remote, remote); t.profile != nil {
		text += ", " + memory.FormatBytes(bytes) + " sent"
	}
	return []string{text}
}

func (t *tree) measured(stage int) []string {
	if t.profile == nil {
		return nil
	}
	var sum ProcessorProfile
	for _, id := range t.members[stage] {
		sum = sum.plus(t.profile.Processors[id])
	}
	text := fmt.Sprintf("actual: %d rows", sum.Rows)
	if len(t.members[stage]) > 1 {
		text += " (" + list(t.members[stage], func(id int) string { return fmt.Sprint(t.profile.Processors[id].Rows) }) + ")"
	}
	if text += fmt.Sprintf(", %.3f ms", milliseconds(sum.Time)); sum.PeakMemory > 0 {
		text += ", peak memory " + memory.FormatBytes(sum.PeakMemory)
	}
	if sum.SpilledBytes > 0 {
		text += ", spilled " + memory.FormatBytes(sum.SpilledBytes)
	}
	if sum.Note != "" {
		text += ", " + sum.Note
	}
	return []string{text}
}
