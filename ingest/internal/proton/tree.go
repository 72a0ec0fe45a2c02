package proton

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/single"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/internal/text"
)

// TreeReader reads .hatchet files.
type TreeReader struct{}

// Describe names the format.
func (TreeReader) Describe() string { return "Proton (Triton) and Hatchet trees (.hatchet)" }

// Claim takes each tree as a process of its own.
func (TreeReader) Claim(folder *sink.Folder) *sink.Run {
	return single.Format{Name: "proton-tree", Recognise: isTree, Read: readTree}.Claim(folder)
}

var (
	startsTree = regexp.MustCompile(`^\s*\[\s*\{\s*"(children|frame|metrics)"\s*:`)
	hasFrame   = regexp.MustCompile(`"frame"\s*:\s*\{`)
)

func isTree(name string, head []byte) bool {
	// A killed job leaves too little to be known by content, and a deep tree names its first node late.
	isNamed := strings.Contains(name, ".hatchet")
	return startsTree.Match(head) && (isNamed || hasFrame.Match(head)) || isNamed && len(bytes.TrimSpace(head)) == 0
}

type node struct {
	Children []node `json:"children"`
	Frame    *struct {
		Name string   `json:"name"`
		Type cct.Kind `json:"type"`
	} `json:"frame"`
	Metrics map[string]any `json:"metrics"`
}

func (n *node) has(key string) bool { return n.Metrics[key] != nil }

func (n *node) number(key string) float64 {
	value, _ := n.Metrics[key].(float64)
	return value
}

// element is a member of the top-level list: a root, or the devices.
type element struct {
	node
	CUDA, HIP json.RawMessage
}

// tree is a file on its way to the sink.
type tree struct {
	file    *single.File
	metrics *metrics
	devices map[deviceKey]device
	costs   single.Costs
	// summed holds the keys that the root lists, which is how a file says that they add up; nil if all do.
	summed map[string]any

	ideals      []idealTime
	peakless    string // a GPU whose peak rates are needed and not known
	overlapping int64
	notNumbers  int64
}

// readTree reads the file whole, as a node's name comes after its children.
func readTree(ctx context.Context, file *single.File) error {
	content, err := file.ReadAll(limits.TreeBytes)
	if err != nil {
		return err
	}
	if content = bytes.TrimRight(content, " \t\r\n\x00\x1a"); len(content) == 0 {
		file.Problem(sink.CutProfile, 1, "the file is empty")
		return nil
	}
	if bytes.Count(content, []byte(",")) > limits.TreeRecords {
		return limits.Exceeded("it holds more than %d values", limits.TreeRecords)
	}
	var elements []element
	if err := json.Unmarshal(content, &elements); err != nil {
		return explain(file, content, err)
	}
	t := &tree{file: file, metrics: newMetrics(file.Out)}
	for _, e := range elements {
		if e.Frame == nil {
			t.devices, file.Out.Input().Devices = parseDevices(map[string]json.RawMessage{"CUDA": e.CUDA, "HIP": e.HIP})
		}
	}
	file.Out.BeginProfile(file.Identity())
	for i := range elements {
		if root := &elements[i].node; root.Frame != nil && ctx.Err() == nil {
			t.addRoot(root)
		}
	}
	t.metrics.declareRates()
	t.declareUtil()
	t.costs.Flush(file.Out)
	file.Problem(sink.OverlappingScopes, t.overlapping, "%s shorter than the scopes within", text.Count(t.overlapping, "scope"))
	file.Problem(sink.BadValues, t.notNumbers, "%s null, or text where a number should be", text.Count(t.notNumbers, "value"))
	return ctx.Err()
}

// explain returns where and why content is no tree, unless it is only cut short.
func explain(file *single.File, content []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(content[:min(int(offset), len(content))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.Contains(err.Error(), "unexpected end") {
			file.Problem(sink.CutProfile, 1, "the tree ends early, in line %d", line(syntax.Offset))
			return nil
		}
		return fmt.Errorf("line %d: %w", line(syntax.Offset), err)
	} else if shape, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: a Hatchet tree has no %s as %q", line(shape.Offset), shape.Value, shape.Field[strings.LastIndexByte(shape.Field, '.')+1:])
	}
	return err
}

func (t *tree) addRoot(root *node) {
	t.modernise(root)
	if root.Frame.Name == rootName {
		t.summed = root.Metrics
		t.add(root, cct.Root)
	} else {
		t.summed = nil
		t.add(root, t.file.Out.Frame(cct.Root, frameOf(root, false)))
	}
}

// modernise gives the keys and numbers of a subtree today's spelling, and drops the sums that Hatchet's own files hold.
func (t *tree) modernise(n *node) {
	for key, value := range n.Metrics {
		if digits, isText := value.(string); isText && (ownMetrics[key].Name != "" || strings.HasPrefix(key, "flops")) {
			if number, err := strconv.ParseFloat(digits, 64); err == nil {
				n.Metrics[key] = number
			}
		} else if current, ok := oldKeys[key]; ok {
			n.Metrics[current], t.metrics.spelling[current] = value, key
			delete(n.Metrics, key)
		} else if strings.HasSuffix(key, " (inc)") {
			delete(n.Metrics, key)
		}
	}
	for i := range n.Children {
		t.modernise(&n.Children[i])
	}
}

// frameOf tells a node's kind by its metrics, since Proton calls every frame a function.
func frameOf(n *node, inKernel bool) cct.Frame {
	if n.Frame == nil {
		return cct.Placeholder(cct.Unknown)
	}
	name := n.Frame.Name
	if kind := n.Frame.Type; kind.Known() && kind != cct.KindFunction && kind != cct.KindRoot && !kind.InsideFunction() {
		return cct.Frame{Kind: kind, Name: name, RawName: name}
	}
	if n.has(samplesKey) && !n.has(countKey) && inKernel {
		if file, line, _, ok := parsePython(name); ok {
			return cct.Line("", file, line)
		}
	}
	isMeasuredWithin := slices.ContainsFunc(n.Children, func(child node) bool {
		return child.has(cyclesKey) || child.has(samplesKey) && child.Frame != nil && pythonName.MatchString(child.Frame.Name)
	})
	if n.has(countKey) && n.has(timeKey) || !inKernel && !n.has(cyclesKey) && (n.has(samplesKey) || isMeasuredWithin) {
		return kernelFrame(name)
	}
	return scopeFrame(name)
}

// subtree is what a node's parent needs to know of it.
type subtree struct {
	covered map[string]float64 // totals of the metrics whose values cover descendants
	device  deviceKey          // of its first kernel
}

func (t *tree) add(n *node, ctx cct.ID) subtree {
	inKernel := ctx != cct.Root && (n.has(cyclesKey) || frameOf(n, false).Kind == cct.KindKernel)
	whole := subtree{covered: map[string]float64{}}
	if kind := textOf(n.Metrics[deviceTypeKey]); n.has(deviceIDKey) {
		whole.device = deviceKey{cmp.Or(kindOfDigit[kind], kind), textOf(n.Metrics[deviceIDKey])}
	}
	for i := range n.Children {
		child := &n.Children[i]
		part := t.add(child, t.file.Out.Frame(ctx, frameOf(child, inKernel)))
		whole.device = cmp.Or(whole.device, part.device)
		for key, value := range part.covered {
			whole.covered[key] += value
		}
	}
	for _, key := range slices.Sorted(maps.Keys(n.Metrics)) {
		t.addValue(n, ctx, key, whole.covered)
	}
	t.addIdealTimes(n, ctx, whole.device)
	return whole
}

func (t *tree) addValue(n *node, ctx cct.ID, key string, covered map[string]float64) {
	_, isListed := t.summed[key]
	value, isNumber := n.Metrics[key].(float64)
	if !isNumber || key == deviceIDKey || key == deviceTypeKey {
		// Proton writes null for what is not finite. Users' properties may be text or lists.
		if _, isOwn := ownMetrics[key]; !isNumber && (n.Metrics[key] == nil || isOwn) {
			t.notNumbers++
		}
		return
	}
	m := t.metrics.declare(key, isListed || t.summed == nil && key != cpuTimeKey || strings.HasPrefix(key, "flops"))
	if m.covers && value != 0 {
		const rounding = 1e-9
		own := value - covered[key]
		if own < -rounding*value {
			t.overlapping++
		}
		value = max(own, 0)
		covered[key] += value
	}
	t.costs.Add(ctx, m.id, value*m.factor)
}
