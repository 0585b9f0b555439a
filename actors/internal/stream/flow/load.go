package flow

import (
	"bytes"
	"slices"

	"loupe/actors/internal/stream/state"
)

// The parts of a node's state.
const (
	partJoin   = 'j'
	partRows   = 't' // what each row of a table gave to its group
	partGroups = 'g'
	partFlow   = 'f' // the marks, and the policies under which groups were made
)

func (t *task) Held(index int) bool { return !t.haveLoaded(t.stage.sites[index].heldBy) }

func (t *task) haveLoaded(sites []*site) bool {
	for _, s := range sites {
		if !t.inputs[s.index].loaded {
			return false
		}
	}
	return true
}

func (t *task) Reached(index int, offset int64) error {
	s := t.stage.sites[index]
	if !s.awaited || t.inputs[index].loaded {
		return nil
	} else if s.source == nil {
		return t.checkMarks(s)
	} else if ends := s.source.Ends; int(t.Partition) < len(ends) && offset < ends[t.Partition] {
		return nil
	}
	return t.finishLoading(s)
}

// finishLoading flushes first, since an aggregate of a table is part of what must have loaded.
// A task that starts again repeats its marks, which does no harm.
func (t *task) finishLoading(s *site) error {
	if err := t.Flush(); err != nil {
		return err
	}
	t.inputs[s.index].loaded = true
	for _, o := range t.outlets {
		if o.to.awaited && slices.Contains(o.to.after, s) && t.haveLoaded(o.to.after) && t.Partition < o.to.from.partitions {
			if err := o.mark(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *task) marksKey(s *site) []byte {
	return state.In(t.Store, s.node, partFlow).AppendKey(nil, s.role[0])
}

func (t *task) restoreMarks() error {
	for i, s := range t.stage.sites {
		if s.source != nil || !s.awaited {
			continue
		}
		stored, err := t.Store.Get(t.marksKey(s))
		if err != nil {
			return err
		}
		if t.inputs[i].marks = make([]byte, s.from.partitions); stored != nil {
			copy(t.inputs[i].marks, state.Read(stored).Rest)
		}
	}
	return nil
}

func (t *task) noteMark(s *site, from int64) error {
	marks := t.inputs[s.index].marks
	if from < 0 || from >= int64(len(marks)) {
		return errDamaged
	} else if marks[from] == 1 {
		return nil
	}
	marks[from] = 1
	if err := t.Store.Put(t.marksKey(s), append([]byte{state.Version}, marks...)); err != nil {
		return err
	}
	return t.checkMarks(s)
}

func (t *task) checkMarks(s *site) error {
	if bytes.IndexByte(t.inputs[s.index].marks, 0) >= 0 {
		return nil
	}
	return t.finishLoading(s)
}
