package colexec

import "github.com/braid/braid/internal/joinfilter"

// keyFilter travels from a join toward the scans below it. It says that a row is of no
// use to the query if its value in a column is not among the join's build keys.
type keyFilter struct {
	id, column int
	// get makes the filter, for a reader of that many rows. It returns nil if none would pay.
	get func(rows float64) (*joinfilter.Filter, error)
}

// translate restates filters on an operator's output as filters on its input. Output column i is input
// column from[i]; where that is negative or missing, the filter stops here.
func translate(filters []keyFilter, from []int) []keyFilter {
	var passed []keyFilter
	for _, f := range filters {
		if f.column < len(from) && from[f.column] >= 0 {
			f.column = from[f.column]
			passed = append(passed, f)
		}
	}
	return passed
}

// resolve makes the filters that pay for a reader of that many rows.
func resolve(filters []keyFilter, rows float64) ([]joinfilter.OnColumn, error) {
	var made []joinfilter.OnColumn
	for _, f := range filters {
		filter, err := f.get(rows)
		if err != nil {
			return nil, err
		}
		if filter != nil {
			made = append(made, joinfilter.OnColumn{ID: f.id, Column: f.column, Filter: filter})
		}
	}
	return made, nil
}
