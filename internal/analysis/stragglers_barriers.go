package analysis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/metricset"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// Samples do not show single barriers, so these stragglers come from sums: whoever waits least is waited for.

// noticeable is the share of a peer's time below which a difference is taken for the noise of sampling.
const noticeable = 0.02

// team is the ranks of a run, or the OpenMP threads of a process.
type team struct {
	waitsIn activity.Trait
	peers   []*peer
	total   float64
	// waits has, for each place at which peers meet, the time that each spends there.
	waits map[cct.ID]map[*peer]float64
	sites map[cct.ID]float64 // the wait in each context
	late  []*lateness
}

type peer struct {
	team *team
	row  schemas.Straggler
	late *lateness
}

func newTeam(waitsIn activity.Trait) *team {
	return &team{waitsIn: waitsIn, waits: map[cct.ID]map[*peer]float64{}, sites: map[cct.ID]float64{}}
}

func (t *team) join(row schemas.Straggler) *peer {
	t.peers = append(t.peers, &peer{team: t, row: row})
	return t.peers[len(t.peers)-1]
}

func lateAtBarriers(ctx context.Context, run *activity.Run) (late []*lateness, _ error) {
	metric := metricset.FirstNamed(slices.DeleteFunc(slices.Clone(run.Metrics), func(m schemas.Metric) bool { return !m.Total.Valid }), schemas.WallTime, schemas.CPUTime)
	if len(metric) == 0 || !run.HasAny(activity.WaitsInMPI|activity.WaitsInOpenMP) {
		return nil, nil
	}
	each := func(visit func(profile int32, ctx cct.ID, value float64)) error {
		id := int64(metric[0].ID)
		return store.Each(ctx, run.DB, schemas.Costs, []parquetio.Range{{Column: "metric_id", Min: id, Max: id}}, func(c *schemas.Cost) error {
			if !run.HasContext(c.CtxID) || c.ProfileID < 0 || int(c.ProfileID) >= len(run.Profiles) {
				return store.ErrDangling
			} else if c.MetricID == metric[0].ID && run.Profiles[c.ProfileID].Activity == schemas.Active {
				visit(c.ProfileID, cct.ID(c.CtxID), c.Value)
			}
			return nil
		})
	}
	callsMPI, inOpenMP := make([]bool, len(run.Profiles)), make([]bool, len(run.Profiles))
	err := each(func(profile int32, id cct.ID, _ float64) {
		callsMPI[profile] = callsMPI[profile] || run.Is(id, activity.WaitsInMPI)
		inOpenMP[profile] = inOpenMP[profile] || run.Is(id, activity.BelowOpenMP)
	})
	teams, peersOf := formTeams(run, callsMPI, inOpenMP)
	err = cmp.Or(err, each(func(profile int32, id cct.ID, value float64) {
		for _, p := range peersOf[profile] {
			p.addCost(run, id, value)
		}
	}))
	for _, t := range teams {
		t.accuse()
		late = append(late, t.late...)
	}
	// The mean is taken off afterwards, so that the work does not grow with stragglers times costs.
	sums := map[*team]map[cct.ID]float64{}
	err = cmp.Or(err, each(func(profile int32, id cct.ID, value float64) {
		for _, p := range peersOf[profile] {
			if len(p.team.late) == 0 || run.Is(id, activity.WaitsInMPI|activity.WaitsInOpenMP) {
				continue
			}
			if sums[p.team] == nil {
				sums[p.team] = map[cct.ID]float64{}
			}
			if sums[p.team][id] += value; p.late != nil {
				p.late.excess[id] += value
			}
		}
	}))
	for t, sum := range sums {
		for _, l := range t.late {
			for id, all := range sum {
				l.excess[id] -= (all - l.excess[id]) / float64(len(t.peers)-1)
			}
		}
	}
	return late, err
}

// formTeams also returns the peers that each profile counts for. A rank is its threads that call MPI, or else its first.
func formTeams(run *activity.Run, callsMPI, inOpenMP []bool) (teams []*team, peersOf map[int32][]*peer) {
	ranks := newTeam(activity.WaitsInMPI)
	teams, peersOf = []*team{ranks}, map[int32][]*peer{}
	for _, profiles := range run.Processes() {
		first, threads := profiles[0], newTeam(activity.WaitsInOpenMP)
		var rank *peer
		if first.Rank.Valid {
			rank = ranks.join(schemas.Straggler{Rank: first.Rank, Name: fmt.Sprint("rank ", first.Rank.Value), At: schemas.AtMPI})
		}
		anyCalls := slices.ContainsFunc(profiles, func(p schemas.Profile) bool { return callsMPI[p.ID] })
		for _, p := range profiles {
			if rank != nil && (callsMPI[p.ID] || !anyCalls && p.ID == first.ID) {
				peersOf[p.ID] = append(peersOf[p.ID], rank)
			}
			if inOpenMP[p.ID] {
				peersOf[p.ID] = append(peersOf[p.ID], threads.join(schemas.Straggler{Rank: p.Rank, Thread: p.Thread, Name: p.Name, At: schemas.AtOpenMP}))
			}
		}
		teams = append(teams, threads)
	}
	return teams, peersOf
}

func (p *peer) addCost(run *activity.Run, id cct.ID, value float64) {
	t := p.team
	if t.total += value; !run.Is(id, t.waitsIn) {
		return
	}
	// The first thread reaches a barrier by another path than its workers, so OpenMP's waits are all one.
	site, meeting := run.Outermost(id, t.waitsIn), cct.Root
	if t.sites[site] += value; t.waitsIn == activity.WaitsInMPI {
		meeting = site
	}
	if t.waits[meeting] == nil {
		t.waits[meeting] = map[*peer]float64{}
	}
	t.waits[meeting][p] += value
}

// accuse finds, for each place at which most peers wait, the one that waits least.
func (t *team) accuse() {
	n := float64(len(t.peers))
	for _, meeting := range slices.Sorted(maps.Keys(t.waits)) {
		waits, mean := t.waits[meeting], 0.0
		for _, p := range t.peers {
			mean += waits[p] / n
		}
		last := slices.MinFunc(t.peers, func(a, b *peer) int { return cmp.Compare(waits[a], waits[b]) })
		lost := mean - waits[last]
		if 2*len(waits) < len(t.peers) || lost < noticeable*t.total/n {
			continue
		}
		if last.late == nil {
			last.late = newLateness(last.row)
			t.late = append(t.late, last.late)
		}
		if meeting == cct.Root {
			meeting = slices.MaxFunc(slices.Sorted(maps.Keys(t.sites)), func(a, b cct.ID) int { return cmp.Compare(t.sites[a], t.sites[b]) })
		}
		last.late.lost[meeting] += lost
	}
}
