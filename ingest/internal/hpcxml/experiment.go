package hpcxml

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/hpctoolkit"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/limits"
)

const (
	nanosecondsPerSecond = 1_000_000_000
	// defaultTick is the microsecond of the writers that do not state their unit.
	defaultTick = 1000
)

// experiment is what experiment.xml holds.
type experiment struct {
	out     *sink.Sink
	folder  *sink.Folder
	name    string
	program string
	tick    uint64 // of the traces, in ns

	table   metricTable
	metrics *hpctoolkit.Metrics
	leaves  []leaf
	targets map[uint32]hpctoolkit.Target
	hasGPU  bool
}

// parser reads the elements of experiment.xml as they come.
type parser struct {
	*experiment
	modules, files map[string]string
	procedures     map[string]procedure
	open           []place // empty outside the tree
}

type element struct{ xml.StartElement }

// get returns an attribute, or "" if there is none.
func (e element) get(name string) string {
	for i := range e.Attr {
		if e.Attr[i].Name.Local == name {
			return e.Attr[i].Value
		}
	}
	return ""
}

func (e element) number(name string) (uint32, bool) {
	text := strings.TrimSpace(e.get(name))
	if text == "" {
		return 0, false
	}
	n, err := strconv.ParseUint(text, 10, 32)
	return uint32(n), err == nil
}

func readExperiment(ctx context.Context, out *sink.Sink, folder *sink.Folder, name string) (*experiment, error) {
	file, info, err := sink.OpenRegular(folder.Join(name))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	defer out.Advance(info.Size())
	if info.Size() == 0 {
		return nil, errors.New("line 1: the file is empty")
	}
	text, err := asUTF8(file, folder.Head(name, headBytes))
	if err != nil {
		return nil, err
	}
	p := parser{
		experiment: &experiment{out: out, folder: folder, name: name, tick: defaultTick, table: newMetricTable(), targets: map[uint32]hpctoolkit.Target{}},
		modules:    map[string]string{}, files: map[string]string{}, procedures: map[string]procedure{},
	}
	decoder := hpctoolkit.NewXMLDecoder(text)
	if err := p.parse(ctx, decoder); err != nil {
		line, _ := decoder.InputPos()
		return nil, fmt.Errorf("line %d: %w", line, explain(err))
	}
	return p.experiment, nil
}

func explain(err error) error {
	var syntax *xml.SyntaxError
	isSyntax := errors.As(err, &syntax)
	switch {
	case errors.Is(err, io.EOF), isSyntax && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return errors.New("the file is cut short")
	case isSyntax:
		return fmt.Errorf("it is not well-formed XML: %s", syntax.Msg)
	default:
		return err
	}
}

func (p *parser) parse(ctx context.Context, decoder *xml.Decoder) error {
	for depth := 0; ctx.Err() == nil; {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth > limits.XMLNesting {
				err = limits.Exceeded("elements nest more than %d deep", limits.XMLNesting)
			} else if len(p.open) > 0 {
				err = p.enter(element{token})
			} else {
				err = p.readHeader(element{token})
			}
		case xml.EndElement:
			p.open = p.open[:max(len(p.open)-1, 0)]
			if depth--; depth > 0 {
				continue
			}
			if p.metrics == nil {
				return errors.New("it holds no call path profile; flat profiles are not supported")
			}
			return nil
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// readHeader takes an element that lies outside the tree.
func (p *parser) readHeader(e element) error {
	switch e.Name.Local {
	case "HPCToolkitExperiment":
		if version := e.get("version"); !strings.HasPrefix(version, "2.") {
			return fmt.Errorf("version %q is not supported, only 2.x; run a current hpcprof on the measurements, or ingest those", version)
		}
	case "Header":
		p.program = e.get("n")
	case "Metric":
		p.table.addMetric(e)
	case "MetricFormula":
		p.table.addFormula(e)
	case "MetricDB":
		p.table.addMetricDB(e)
	case "TraceDB":
		if perSecond, ok := e.number("u"); ok && perSecond > 0 && nanosecondsPerSecond%perSecond == 0 {
			p.tick = uint64(nanosecondsPerSecond / perSecond)
		} else if e.get("u") != "" {
			return fmt.Errorf("traces of %q ticks a second are not supported", e.get("u"))
		}
	case "LoadModule":
		p.modules[e.get("i")] = modulePath(e.get("n"))
	case "File":
		p.files[e.get("i")] = sourcePath(e.get("n"))
	case "Procedure":
		p.procedures[e.get("i")] = newProcedure(e.get("n"), e.get("f"))
	case "SecCallPathProfileData":
		if p.metrics != nil {
			return errors.New("it holds a second call path profile, which is not supported")
		}
		p.metrics = hpctoolkit.NewMetrics(p.out, p.table.finish())
		p.open = append(p.open, place{scope: hpctoolkit.Top, role: rootRole})
	}
	return nil
}
