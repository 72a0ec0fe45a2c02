package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/schemas"
)

// checker collects faults: one line for each rule that is broken, however often.
type checker struct {
	ctx    context.Context
	db     *DB
	faults []string

	tree, outline *cct.Tree
	profiles      []schemas.Profile
	metrics       []schemas.Metric
}

// Check reads the whole database and returns what is wrong with it.
func (db *DB) Check(ctx context.Context) ([]string, error) {
	c := &checker{ctx: ctx, db: db}
	// Each step relies on those before it.
	for _, step := range []func(){c.checkFiles, c.checkTrees, c.checkDescriptions, c.checkValues, c.checkReplays, c.checkAccesses} {
		if step(); len(c.faults) > 0 || ctx.Err() != nil {
			break
		}
	}
	if !db.manifest.IsSealed {
		c.faultf("%s does not end with its checksum", schemas.ManifestName)
	}
	return c.faults, ctx.Err()
}

func (c *checker) faultf(format string, args ...any) {
	c.faults = append(c.faults, fmt.Sprintf(format, args...))
}

func (c *checker) failed(err error) bool {
	if err != nil {
		c.faultf("%v", err)
	}
	return err != nil
}

// eachRow calls rule with each row of a table and its place. rule returns what is wrong, or "".
func eachRow[Row any](c *checker, table schemas.TableOf[Row], rule func(place int64, row *Row) string) {
	var place int64
	reported := map[string]bool{}
	err := Each(c.ctx, c.db, table, nil, func(row *Row) error {
		if fault := rule(place, row); fault != "" && !reported[fault] {
			reported[fault] = true
			c.faultf("table %s, row %d: %s", table.Name, place, fault)
		}
		place++
		return nil
	})
	if listed := c.db.manifest.Rows(table.Name); !c.failed(err) && listed != place {
		c.faultf("table %s has %d rows, but the manifest says %d", table.Name, place, listed)
	}
}

// checkFiles includes the tables of later releases.
func (c *checker) checkFiles() {
	manifest := c.db.manifest
	if manifest.Part != nil {
		c.failed(CheckSnapshot(c.db.dir, manifest.Part))
	}
	for _, table := range slices.Sorted(maps.Keys(manifest.Tables)) {
		for _, file := range manifest.Tables[table] {
			if c.ctx.Err() != nil {
				return
			} else if opened := c.db.File(file); opened != nil {
				c.failed(checkSum(opened, file))
			} else {
				c.failed(checkUnopened(c.db.dir, file))
			}
		}
	}
}

func (c *checker) checkTrees() {
	var err error
	if c.tree, err = c.db.Tree(); c.failed(err) {
		return
	}
	outline, err := c.db.Outline()
	if c.outline = outline.Tree; c.failed(err) {
		return
	}
	seen := map[cct.Frame]bool{}
	eachRow(c, schemas.Frames, func(place int64, _ *schemas.Frame) string {
		frame := c.tree.Frames()[place]
		isRepeated := seen[frame]
		seen[frame] = true
		return cmp.Or(when(!frame.Kind.Known(), "the kind is unknown"), when(isRepeated, "the frame is there twice"))
	})
	isShown, nodes := make([]bool, c.outline.Len()), make([]int32, c.tree.Len())
	latestFrame := make([]cct.FrameID, c.tree.Len()) // among each context's children
	eachRow(c, schemas.Contexts, func(_ int64, row *schemas.Context) string {
		id, parent := cct.ID(row.ID), row.ParentID.Value
		isOutOfTurn := id != cct.Root && cct.FrameID(row.FrameID) <= latestFrame[parent]
		latestFrame[parent] = cct.FrameID(row.FrameID)
		nodes[id] = row.NodeID
		showsIt := *c.outline.Frame(cct.ID(row.NodeID)) == c.outline.Frames()[row.FrameID]
		isShown[row.NodeID] = isShown[row.NodeID] || showsIt
		isFoldedRight := showsIt || id != cct.Root && row.NodeID == nodes[parent]
		return cmp.Or(misplaced(c.tree, id, row.Depth, row.LastID),
			when(isOutOfTurn, "siblings have one frame, or are not in the order of their frames"),
			when(!isFoldedRight, "node_id is wrong"))
	})
	eachRow(c, schemas.Outline, func(_ int64, row *schemas.OutlineNode) string {
		return cmp.Or(misplaced(c.outline, cct.ID(row.ID), row.Depth, row.LastID), when(!isShown[row.ID], "it is not the outline of contexts"))
	})
}

func misplaced(tree *cct.Tree, id cct.ID, depth, last int32) string {
	return when(tree.Depth(id) != depth || tree.Last(id) != cct.ID(last), "depth or last_id is wrong")
}

func (c *checker) checkDescriptions() {
	eachRow(c, schemas.Runs, readable)
	if rows := c.db.manifest.Rows(schemas.Runs.Name); rows != 1 {
		c.faultf("table %s has %d rows, not one", schemas.Runs.Name, rows)
	}
	eachRow(c, schemas.Inputs, func(place int64, row *schemas.Input) string { return misnumbered(place, row.ID) })
	inputs := int(c.db.manifest.Rows(schemas.Inputs.Name))
	eachRow(c, schemas.Profiles, func(place int64, row *schemas.Profile) string {
		c.profiles = append(c.profiles, *row)
		return cmp.Or(misnumbered(place, row.ID), dangling(row.InputID, inputs, "input_id"),
			when(row.Kind != schemas.CPU && row.Kind != schemas.GPU, "the kind is unknown"))
	})
	eachRow(c, schemas.Metrics, func(place int64, row *schemas.Metric) string {
		isOutOfTurn := place > 0 && row.Name <= c.metrics[place-1].Name
		c.metrics = append(c.metrics, *row)
		return cmp.Or(misnumbered(place, row.ID), when(isOutOfTurn, "names are not distinct and in order"))
	})
	eachRow(c, schemas.Steps, func(_ int64, row *schemas.Step) string {
		return cmp.Or(dangling(row.InputID, inputs, "input_id"), backwards(row.StartNS, row.EndNS))
	})
	eachRow(c, schemas.Devices, func(_ int64, row *schemas.Device) string { return dangling(row.InputID, inputs, "input_id") })
	eachRow(c, schemas.Counters, func(_ int64, row *schemas.Counter) string { return dangling(row.InputID, inputs, "input_id") })
	eachRow(c, schemas.Marks, func(_ int64, row *schemas.Mark) string { return dangling(row.InputID, inputs, "input_id") })
	eachRow(c, schemas.Binaries, readable)
	eachRow(c, schemas.Sources, readable)
	eachRow(c, schemas.Problems, readable)
}

func readable[Row any](int64, *Row) string { return "" }

func when(broken bool, fault string) string {
	if broken {
		return fault
	}
	return ""
}

func misnumbered(place int64, id int32) string {
	return when(int64(id) != place, "ids do not count from 0")
}

func backwards(start, end int64) string { return when(end < start, "it ends before it starts") }

func dangling(id int32, rows int, column string) string {
	if id < 0 || int(id) >= rows {
		return column + " refers to nothing"
	}
	return ""
}
