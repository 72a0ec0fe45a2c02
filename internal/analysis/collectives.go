package analysis

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/ledger"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// collective is one meeting of several ranks.
type collective struct {
	members []member // by rank
	// joinsAll says that no rank can leave before all have come, unlike in a broadcast.
	joinsAll bool
}

// member is one rank's part in a collective.
type member struct {
	interval.Interval
	rank    int32
	ctx     cct.ID
	profile int32
	seq     int64
}

// series is the collectives that every rank of a group issues in the same order.
type series struct {
	step        schemas.Null[int64]
	group, name string
}

var (
	collectiveWord = regexp.MustCompile(`allreduce|allgather|reducescatter|alltoall|barrier|crossdevicereduce|broadcast|sendrecv|send|recv|reduce|gather|scatter`)
	joinsAll       = regexp.MustCompile(`^(all|reducescatter|barrier|crossdevice)`)
	pointToPoint   = regexp.MustCompile(`^(send|recv)`)
)

// nameOf returns a collective's name in one spelling: as recorded, else as the range around its launch or its kernel has it.
func nameOf(tree *cct.Tree, id cct.ID, recorded string) string {
	names := []string{recorded}
	for above, n := tree.Parent(id), 0; above > cct.Root && n < 3; above, n = tree.Parent(above), n+1 {
		if name := tree.Frame(above).Name; strings.HasPrefix(name, "nccl:") || strings.HasPrefix(name, "rccl:") {
			names = append(names, name)
		}
	}
	for _, name := range append(names, tree.Frame(id).ShortName()) {
		if word := collectiveWord.FindString(strings.ToLower(strings.ReplaceAll(name, "_", ""))); word != "" {
			return word
		}
	}
	return tree.Frame(id).ShortName()
}

// matchCollectives pairs the k-th collective of each rank, within a step, a process group and a kind.
// It leaves out a rank that has another number of them than most, as nothing says which belong together.
func matchCollectives(ctx context.Context, run *activity.Run) ([]collective, error) {
	if run.Run.Ranks < 2 || !run.HasAny(activity.Communicates|activity.HostCollective) {
		return nil, nil
	}
	described := map[spanKey]series{}
	err := store.Each(ctx, run.DB, schemas.CollectiveOps, nil, func(c *schemas.CollectiveOp) error {
		described[spanKey{c.ProfileID, c.Seq}] = series{group: c.GroupName + " " + c.GroupRanks, name: c.Name}
		return nil
	})
	type naming struct {
		ctx      cct.ID
		recorded string
	}
	names := map[naming]string{}
	var all ledger.Ledger[series, []member]
	add := func(m member, step schemas.Null[int64]) {
		key := described[spanKey{m.profile, m.seq}]
		how := naming{m.ctx, key.name}
		if names[how] == "" {
			names[how] = nameOf(run.Tree, m.ctx, key.name)
		}
		key.step, key.name = step, names[how]
		members := all.At(key, nil)
		*members = append(*members, m)
	}
	err = cmp.Or(err, run.Each(ctx, func(r *activity.Recording) error {
		if r.Rank.Valid {
			eachCollective(run, r, add)
		}
		return nil
	}))
	var matched []collective
	for i, members := range all.Rows {
		if !pointToPoint.MatchString(all.Keys[i].name) {
			matched = append(matched, pairUp(members, joinsAll.MatchString(all.Keys[i].name))...)
		}
	}
	return matched, err
}

func eachCollective(run *activity.Run, r *activity.Recording, visit func(member, schemas.Null[int64])) {
	for i := range r.Ops {
		// What was launched before a rank's profiler started is not the same on every rank.
		if op := &r.Ops[i]; op.Class == activity.Communication && (op.Step.Valid || len(r.Steps) == 0) {
			visit(member{op.Interval, r.Rank.Value, op.Ctx, op.Profile, op.Seq}, op.Step)
		}
	}
	for _, t := range r.Threads {
		for seq, call := range t.Calls {
			if run.Is(call.Ctx, activity.HostCollective) {
				visit(member{call.Interval, r.Rank.Value, call.Ctx, t.Profile.ID, int64(seq)}, r.StepAt(call.Start))
			}
		}
	}
}

// pairUp matches the members of one series among the ranks that have the commonest number of them.
func pairUp(members []member, joinsAll bool) []collective {
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.Start, b.Start)) })
	var byRank ledger.Ledger[int32, []member]
	for _, m := range members {
		own := byRank.At(m.rank, nil)
		*own = append(*own, m)
	}
	ranksWith, commonest := map[int]int{}, 0
	for _, own := range byRank.Rows {
		if ranksWith[len(own)]++; ranksWith[len(own)] > ranksWith[commonest] {
			commonest = len(own)
		}
	}
	if ranksWith[commonest] < 2 {
		return nil
	}
	matched := make([]collective, commonest)
	for _, own := range byRank.Rows {
		for k := 0; k < commonest && len(own) == commonest; k++ {
			matched[k] = collective{append(matched[k].members, own[k]), joinsAll}
		}
	}
	return matched
}
