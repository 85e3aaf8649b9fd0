package plan

import (
	"reflect"
	"strings"
	"testing"

	"github.com/braid/braid/vector"
)

func wireExample(t testing.TB) (*PhysicalPlan, []byte) {
	p, types := New(1, 2), []vector.Type{vector.Varchar}
	s := p.AddSource(Values{Rows: [][]*Expr{{Constant(vector.TextValue("a"))}}}, types)
	p.Finalize(p.AddRouted(s, Output{Kind: ByHash, Columns: []int{0}}, Noop{}, types), []string{"a"})
	form, err := p.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return p, form
}

func TestWireForm(t *testing.T) {
	want, form := wireExample(t)
	if got, err := Unmarshal(form); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	for cut := range len(form) {
		if _, err := Unmarshal(form[:cut]); err == nil {
			t.Fatalf("a plan of only %d bytes was read", cut)
		}
	}
	form[len(magic)]++
	if _, err := Unmarshal(form); err == nil || !strings.Contains(err.Error(), "wire version") {
		t.Errorf("got %v", err)
	}
}

func FuzzUnmarshal(f *testing.F) {
	_, form := wireExample(f)
	f.Add(form)
	f.Fuzz(func(t *testing.T, form []byte) {
		if p, err := Unmarshal(form); err == nil {
			if _, err := p.Marshal(); err != nil {
				t.Error(err)
			}
		}
	})
}
