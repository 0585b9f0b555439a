package plan

import (
	"slices"

	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/sql/syntax"
)

// checkTables refuses what would leave a join or an aggregate of a table wrong.
func (c *processorCompiler) checkTables(f *Flow) {
	if f.Join == nil && f.Groups == nil {
		return
	}
	retracts := f.From.Table && f.Groups != nil
	for _, input := range f.inputs() {
		for _, from := range input.tables() {
			if from.Window != nil {
				c.fail(input.Topic.Errorf("%.40q has a row for each window, so it cannot be joined or grouped as a table", input.Topic.Text))
			} else if retracts {
				from.refuseChance(from.query.Having)
				for _, column := range from.columns {
					from.refuseChance(column.item)
				}
				if from.Groups == nil {
					from.refuseChance(from.conditions()...)
				}
			}
		}
	}
	if !retracts {
		return
	}
	g := f.binder.groups
	f.refuseChance(slices.Concat(f.conditions(), g.keys)...)
	for i, call := range g.calls {
		if f.refuseChance(call); !function.CanRetract(g.Aggregates[i].New) {
			c.fail(call.Function.Errorf("a table's rows have no order, so %s needs SELECT STREAM", g.Aggregates[i].Name))
		}
	}
}

// tables lists the flows through which a change reaches a table, back to the nearest groups.
func (in *Input) tables() (flows []*Flow) {
	for inputs := []*Input{in}; len(inputs) > 0; inputs = inputs[1:] {
		if f := inputs[0].Flow; inputs[0].Table && f != nil && f.IsTable() && !slices.Contains(flows, f) {
			if flows = append(flows, f); f.Groups == nil {
				inputs = append(inputs, f.inputs()...)
			}
		}
	}
	return flows
}

func (f *Flow) conditions() []syntax.Expr {
	if f.Join == nil {
		return []syntax.Expr{f.query.Filter}
	}
	return []syntax.Expr{f.query.Filter, f.query.Join.On}
}

// refuseChance is for expressions that must give again, when a row is replaced, what they gave when it came.
func (f *Flow) refuseChance(all ...syntax.Expr) {
	for _, e := range all {
		if f.binder.useOf(e)&usesChance != 0 {
			f.binder.fail(e.Where().Errorf("a table's aggregate takes a replaced row back, so it cannot depend on the clock or on chance"))
		}
	}
}
