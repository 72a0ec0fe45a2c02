package sink

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"reflect"
	"sync"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/spool"
)

// Loader adds snapshots to a store. It reads their trees and descriptions; costs, spans and
// texts stay where they are, and get the store's ids as they are replayed.
type Loader struct {
	// Runs has each run at its number, or nil if none of the snapshots has a job of it.
	Runs []*Run
	out  *Sink
	// prepare makes a run's folder usable.
	prepare func(run *Run, hasModules bool) error
}

// NewLoader returns a loader that calls prepare for each run before it revives it.
func (st *Store) NewLoader(prepare func(run *Run, hasModules bool) error) *Loader {
	return &Loader{out: st.NewSink(), prepare: prepare}
}

// origin gives the ids of one snapshot their meaning in the store.
type origin struct {
	relinker
	archive  *spool.Archive
	contexts []cct.ID
	metrics  []MetricID
	modules  []ModuleID
}

// maxNumber bounds the numbers of runs and jobs in a snapshot.
const maxNumber = 1 << 24

// Load adds the snapshot in a file, and decodes the note that it was saved with.
func (l *Loader) Load(path string, note any) error {
	st := l.out.store
	archive, last, err := st.spool.Mount(path)
	if err != nil {
		return err
	}
	var s snapshot
	if decoder := gob.NewDecoder(bytes.NewReader(last)); decoder.Decode(note) != nil || decoder.Decode(&s) != nil || s.Steps == nil {
		return archive.Damaged()
	}
	o := st.newOrigin(archive, &s)
	for _, saved := range s.Runs {
		if err := l.declare(o, saved, s.Recipes); err != nil {
			return err
		}
	}
	if err := l.addTree(o, &s); err != nil {
		return err
	}
	for _, saved := range s.Runs {
		if err := o.addRun(st.Gathered(l.Runs[saved.Number]), saved.Gathered); err != nil {
			return err
		}
	}
	return nil
}

func (st *Store) newOrigin(archive *spool.Archive, s *snapshot) *origin {
	o, blocks := &origin{archive: archive, modules: make([]ModuleID, len(s.Recipes))}, s.Texts
	for _, metric := range s.Metrics {
		o.metrics = append(o.metrics, st.metricID(metric))
	}
	texts := sync.OnceValues(func() ([]spool.TextID, error) { return st.loadTexts(archive, blocks) })
	o.relinker = relinker{
		context: func(id *cct.ID) error { return lookUp(archive, o.contexts, id) },
		metric:  func(id *MetricID) error { return lookUp(archive, o.metrics, id) },
		block:   archive.Adopt,
		list:    func(list spool.AnyList) error { return list.FindIn(archive) },
		text: func(id *spool.TextID) error {
			ids, err := texts()
			return cmp.Or(err, lookUp(archive, ids, id))
		},
	}
	return o
}

func lookUp[ID ~int32 | ~uint64](archive *spool.Archive, ids []ID, id *ID) error {
	if uint64(*id) >= uint64(len(ids)) {
		return archive.Damaged()
	}
	*id = ids[*id]
	return nil
}

func (st *Store) loadTexts(archive *spool.Archive, blocks []spool.Ref) ([]spool.TextID, error) {
	ids := []spool.TextID{0}
	var buffer []byte
	for _, ref := range blocks {
		if err := archive.Adopt(&ref); err != nil {
			return nil, err
		}
		block, err := st.spool.Get(ref, &buffer)
		if err != nil {
			return nil, err
		}
		for len(block) > 0 {
			length, size := binary.Uvarint(block)
			if size <= 0 || length > uint64(len(block)-size) {
				return nil, archive.Damaged()
			}
			ids, block = append(ids, st.Texts.ID(block[size:][:length])), block[size:][length:]
		}
	}
	return ids, nil
}

// declare makes a run, its jobs and its modules known.
func (l *Loader) declare(o *origin, saved savedRun, recipes [][]byte) error {
	if saved.Gathered == nil || saved.Run == nil || saved.Run.Folder == nil || uint(saved.Number) >= maxNumber ||
		len(saved.Jobs) == 0 || len(saved.Jobs) != len(saved.Run.Jobs) || len(saved.Keys) != len(saved.Modules) {
		return o.archive.Damaged()
	}
	jobs := saved.Run.Jobs
	l.Runs = reaching(l.Runs, saved.Number)
	run := cmp.Or(l.Runs[saved.Number], saved.Run)
	if l.Runs[saved.Number] == nil {
		l.Runs[saved.Number], run.Jobs = run, nil
	}
	for i, number := range saved.Jobs {
		if uint(number) >= maxNumber || jobs[i].File == "" {
			return o.archive.Damaged()
		}
		run.Jobs = reaching(run.Jobs, number)
		run.Jobs[number] = jobs[i]
	}
	if err := l.prepare(run, len(saved.Modules) > 0); err != nil {
		return err
	}
	if revive := revivals[run.Revival]; revive != nil && run.Details == nil && run.Module == nil {
		revive(run)
	}
	l.out.run = run
	for i, id := range saved.Modules {
		if uint(id) >= uint(len(recipes)) || run.Module == nil {
			return o.archive.Damaged()
		}
		module, err := run.Module(recipes[id])
		if err != nil {
			return o.archive.Damaged()
		}
		o.modules[id] = l.out.Module(saved.Keys[i], module)
	}
	return nil
}

// reaching returns list with an element at place.
func reaching[T any](list []T, place int) []T {
	return append(list, make([]T, max(place+1-len(list), 0))...)
}

func (l *Loader) addTree(o *origin, s *snapshot) error {
	if err := s.Steps.FindIn(o.archive); err != nil {
		return err
	}
	frames := make([]FrameRef, len(s.Frames))
	for i, frame := range s.Frames {
		frames[i] = l.out.Intern(frame)
	}
	o.contexts = append(make([]cct.ID, 0, s.Steps.Len()+1), cct.Root)
	steps := s.Steps.Cursor()
	for step := steps.Next(); step != nil; step = steps.Next() {
		var id cct.ID
		switch module, isAddress := step.Module(); {
		case o.context(&step.Parent) != nil:
			return o.archive.Damaged()
		case isAddress && lookUp(o.archive, o.modules, &module) == nil && int(module) < len(l.out.store.modules):
			id = l.out.Address(step.Parent, module, step.Address, step.Role())
		case !isAddress && step.Address < uint64(len(frames)):
			id = l.out.Child(step.Parent, frames[step.Address])
		default:
			return o.archive.Damaged()
		}
		o.contexts = append(o.contexts, id)
	}
	return steps.Err
}

// addRun adds what a snapshot has of a run to g.
func (o *origin) addRun(g, saved *Gathered) (err error) {
	inputs := map[int]*Input{}
	for _, in := range saved.Inputs {
		if !isPlace(in.Job, len(g.Run.Jobs)) || len(in.Profiles) > 0 {
			return o.archive.Damaged()
		}
		inputs[in.Job] = in
	}
	err = o.walk(reflect.ValueOf(saved.Inputs))
	for _, p := range saved.Profiles {
		if !isPlace(p.Job, len(g.Run.Jobs)) || !p.makesSense(saved.Metrics) {
			return o.archive.Damaged()
		}
		if p.Run, p.Input, p.origin = g.Run, inputs[p.Job], o; p.Input != nil {
			p.Input.Profiles = append(p.Input.Profiles, p)
		}
		for i := range p.Costs {
			block := &p.Costs[i]
			block.origin, err = o, cmp.Or(err, o.metric(&block.Metric), o.archive.Adopt(&block.Ref))
		}
		for i := range p.SpanBlocks {
			err = cmp.Or(err, o.archive.Adopt(&p.SpanBlocks[i]))
		}
	}
	for _, in := range saved.Inputs {
		err = cmp.Or(err, o.checkInput(in))
	}
	for id := range saved.Metrics {
		err = cmp.Or(err, o.metric(&id))
		g.Metrics[id] = true
	}
	saved.Used.Each(func(id cct.ID) {
		if err = cmp.Or(err, o.context(&id)); err == nil {
			g.Used.add(id)
		}
	})
	g.Profiles, g.Inputs, g.Problems = append(g.Profiles, saved.Profiles...), append(g.Inputs, saved.Inputs...), append(g.Problems, saved.Problems...)
	if saved.Written.After(g.Written) {
		g.Written = saved.Written
	}
	return err
}
