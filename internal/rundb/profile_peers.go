package rundb

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/numbers"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// notSelected stands in place of a profile's peer.
const notSelected = -2

// selectProfiles returns each profile's peer and the range of the selected ones' ids.
// Within a single rank, the peers are its threads if they were sampled.
func (p *Profile) selectProfiles(profiles []schemas.Profile, isSampled bool) ([]int32, parquetio.Range, error) {
	selection := p.Selection
	isChosen := func(row schemas.Profile) bool {
		return admits(selection.Ranks, row.Rank) && admits(selection.Threads, row.Thread)
	}
	chosen := slices.DeleteFunc(slices.Clone(profiles), func(row schemas.Profile) bool { return !isChosen(row) })
	if len(chosen) == 0 {
		return nil, parquetio.Range{}, noSuchProfile(profiles, selection)
	}
	first, last := chosen[0], chosen[len(chosen)-1]
	if first.Rank == last.Rank && first.Host == last.Host && first.PID == last.PID {
		p.Peer = schemas.ThreadPeer
	}

	peers := slices.Repeat([]int32{notSelected}, len(profiles))
	distinct := map[int32]bool{}
	if p.Hidden = 0; p.Peer != schemas.RankPeer {
		p.peerNames = map[int32]string{}
	}
	for id, row := range profiles {
		if !isChosen(row) {
			continue
		}
		peer := row.PeerID
		if p.Peer != p.Run.Peer {
			peer = schemas.Null[int32]{Value: int32(id), Valid: row.Thread.Valid && isSampled}
		}
		p.namePeer(peer, &row)
		// A thread that is asked for by number is wanted, however idle.
		isHidden := !selection.AllThreads && len(selection.Threads) == 0 && row.Kind == schemas.CPU && row.Activity != schemas.Active
		if peer.Valid && (!isHidden || p.Peer != schemas.ThreadPeer) {
			distinct[peer.Value] = true
		}
		switch {
		case isHidden:
			p.Hidden++
		case peer.Valid:
			peers[id] = peer.Value
		default:
			peers[id] = cct.NoPeer
		}
	}
	p.Peers = int32(len(distinct))
	return peers, parquetio.Range{Column: "profile_id", Min: int64(first.ID), Max: int64(last.ID)}, nil
}

func noSuchProfile(profiles []schemas.Profile, selection Selection) error {
	var ranks, threads numbers.Set
	for _, row := range profiles {
		if row.Rank.Valid {
			ranks = append(ranks, numbers.Range{First: int64(row.Rank.Value), Last: int64(row.Rank.Value)})
		}
		if row.Thread.Valid && admits(selection.Ranks, row.Rank) {
			threads = append(threads, numbers.Range{First: row.Thread.Value, Last: row.Thread.Value})
		}
	}
	const listed = 8
	switch {
	case len(threads) > 0:
		return fmt.Errorf("no such thread: there are %s", threads.Abridged(listed))
	case len(selection.Ranks) == 0:
		return errors.New("this run has no numbered threads")
	case len(ranks) == 0:
		return errors.New("this run has no ranks")
	}
	return fmt.Errorf("no such rank: this run has ranks from %d to %d", ranks[0].First, ranks[len(ranks)-1].First)
}

// PeerName returns a label such as "rank 2".
func (p *Profile) PeerName(peer int32) string {
	if name, ok := p.peerNames[peer]; ok {
		return name
	}
	return fmt.Sprintf("%s %d", p.Peer, peer)
}

func (db *DB) namePeers(ctx context.Context, p *Profile) error {
	if p.Peer == schemas.RankPeer || p.peerNames != nil {
		return nil
	}
	p.peerNames = map[int32]string{}
	return store.Each(ctx, db.store, schemas.Profiles, nil, func(row *schemas.Profile) error {
		p.namePeer(row.PeerID, row)
		return nil
	})
}

func (p *Profile) namePeer(peer schemas.Null[int32], row *schemas.Profile) {
	switch {
	case peer.Valid && p.Peer == schemas.ThreadPeer:
		p.peerNames[peer.Value] = fmt.Sprintf("thread %d", row.Thread.Value)
	case peer.Valid && p.Peer == schemas.ProcessPeer && row.PID.Valid:
		p.peerNames[peer.Value] = fmt.Sprintf("pid %d", row.PID.Value)
	}
}
