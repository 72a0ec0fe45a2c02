package tune

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/hpcq/hpcq/internal/rundb"
)

// Config is a search as the user describes it. Commands run in a copy of the config's folder.
type Config struct {
	Dir   string
	Files []string // that may change, with slashes, relative to Dir

	Build, Check, Measure, Propose string
	Sweep                          []Parameter
	Metric, Filter                 string

	Exclude, Link []string // patterns of what is not copied

	Rounds, Repairs, Patience, Pairs int
	Gain                             float64 // the least speedup that is accepted
	Timeout, ProposeTimeout          time.Duration
}

// selection is the metric that is timed, over the whole run.
func (c *Config) selection() (s rundb.Selection) {
	if c.Metric != "" {
		s.Metrics = []string{c.Metric}
	}
	return s
}

// Parameter is an axis of a sweep.
type Parameter struct {
	Name   string
	Values []string
}

const (
	maxConfigBytes = 1 << 20
	proposalRounds = 8
	sweepRounds    = 64
)

// LoadConfig reads a YAML file, or the tune.yaml of a folder.
func LoadConfig(file string) (*Config, error) {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		file = filepath.Join(file, "tune.yaml")
	}
	in, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	content, err := io.ReadAll(io.LimitReader(in, maxConfigBytes+1))
	if err != nil {
		return nil, err
	}
	c, err := parseConfig(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if c.Dir, err = filepath.Abs(filepath.Dir(file)); err == nil {
		c.Dir, err = filepath.EvalSymlinks(c.Dir)
	}
	return c, err
}

func parseConfig(content []byte) (*Config, error) {
	if len(content) > maxConfigBytes {
		return nil, errors.New("it is larger than 1 MiB, so it is no config")
	}
	var document yaml.Node
	if err := yaml.Unmarshal(content, &document); err != nil {
		if bytes.Contains(content, []byte("\n\t")) {
			return nil, fmt.Errorf("%w (YAML is indented with blanks, not tabs)", err)
		}
		return nil, fmt.Errorf("%w (a command with ': ' or ' #' in it needs quotes)", err)
	} else if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("it must hold lines such as 'build: make'; hpcq tune --help shows a whole one")
	}
	c := &Config{Repairs: 2, Pairs: 30, Gain: 1.05, Timeout: 10 * time.Minute, ProposeTimeout: 30 * time.Minute}
	settings := c.settings()
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		pair[0].Value = strings.ToLower(pair[0].Value) // so that Build after build is seen to be given twice
	}
	err := eachEntry(document.Content[0], func(name string, value *yaml.Node) error {
		set, ok := settings[name]
		if !ok {
			return fmt.Errorf("there is no such setting; there are: %s", strings.Join(slices.Sorted(maps.Keys(settings)), ", "))
		}
		return set(value)
	})
	if err != nil {
		return nil, err
	}
	return c, c.complete()
}

// eachEntry visits a mapping, and says where it failed.
func eachEntry(mapping *yaml.Node, visit func(name string, value *yaml.Node) error) error {
	seen := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, err := pair[0], errors.New("it is given twice")
		if !seen[key.Value] {
			seen[key.Value], err = true, visit(key.Value, resolved(pair[1]))
		}
		if err != nil && strings.HasPrefix(err.Error(), "line ") {
			return err
		} else if err != nil {
			return fmt.Errorf("line %d: %s: %w", key.Line, key.Value, err)
		}
	}
	return nil
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (c *Config) settings() map[string]func(*yaml.Node) error {
	return map[string]func(*yaml.Node) error{
		"files": list(&c.Files), "exclude": list(&c.Exclude), "link": list(&c.Link), "sweep": c.setSweep, "gain": c.setGain,
		"build": word(&c.Build), "check": word(&c.Check), "measure": word(&c.Measure), "propose": word(&c.Propose), "metric": word(&c.Metric), "filter": word(&c.Filter),
		"rounds": number(&c.Rounds, 1), "repairs": number(&c.Repairs, 0), "patience": number(&c.Patience, 1), "pairs": number(&c.Pairs, firstLook),
		"timeout": duration(&c.Timeout), "propose_timeout": duration(&c.ProposeTimeout),
	}
}

// word takes a value as it is written, so that 010 and true stay what they are.
func word(into *string) func(*yaml.Node) error {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.ScalarNode {
			return errors.New("it takes one text; put it in quotes if it begins with [ or {")
		}
		*into = strings.TrimSpace(node.Value)
		return nil
	}
}

func list(into *[]string) func(*yaml.Node) error {
	return func(node *yaml.Node) error {
		items := []*yaml.Node{node}
		if node.Kind == yaml.SequenceNode {
			items = node.Content
		}
		for _, item := range items {
			var text string
			if word(&text)(resolved(item)) != nil {
				return errors.New("it takes a list such as [a, b]")
			} else if text != "" && !slices.Contains(*into, text) {
				*into = append(*into, text)
			}
		}
		return nil
	}
}

func number(into *int, least int) func(*yaml.Node) error {
	const most = 10_000
	return func(node *yaml.Node) (err error) {
		if *into, err = strconv.Atoi(node.Value); err != nil || *into < least || *into > most {
			return fmt.Errorf("it takes a number from %d to %d", least, most)
		}
		return nil
	}
}

func duration(into *time.Duration) func(*yaml.Node) error {
	return func(node *yaml.Node) (err error) {
		if *into, err = time.ParseDuration(strings.ReplaceAll(node.Value, " ", "")); err != nil {
			*into, err = time.ParseDuration(node.Value + "s")
		}
		if err != nil || *into <= 0 {
			return errors.New("it takes a time such as 30s or 5m")
		}
		return nil
	}
}

func (c *Config) setGain(node *yaml.Node) error {
	number, isPercent := strings.CutSuffix(node.Value, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !isPercent || !(percent >= 2 && percent <= 1e6) {
		return errors.New("it takes a percentage of 2% or more")
	}
	c.Gain = 1 + percent/100
	return nil
}

var parameterName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (c *Config) setSweep(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode || len(node.Content) == 0 {
		return errors.New("it takes indented lines such as 'TILE: [16, 32, 64]'")
	}
	return eachEntry(node, func(name string, values *yaml.Node) error {
		p := Parameter{Name: name}
		switch err := list(&p.Values)(values); {
		case err != nil:
			return err
		case !parameterName.MatchString(name):
			return errors.New("a parameter's name has letters, digits and _")
		case len(p.Values) == 0:
			return errors.New("it has no values")
		}
		c.Sweep = append(c.Sweep, p)
		return nil
	})
}

func (c *Config) complete() error {
	switch {
	case c.Check == "":
		return errors.New("check is missing: name a command that exits with 0 only if the results are right")
	case c.Measure == "":
		return errors.New("measure is missing: name a command that leaves a profile in $HPCQ_OUT")
	case (c.Propose == "") == (c.Sweep == nil):
		return errors.New("give either sweep or propose")
	case c.Propose != "" && len(c.Files) == 0:
		return errors.New("files is missing: name those that propose may edit")
	}
	for i, file := range c.Files {
		if c.Files[i] = path.Clean(file); !filepath.IsLocal(file) {
			return fmt.Errorf("files: %s is not in the config's folder", file)
		}
	}
	slices.Sort(c.Files)
	c.Files = slices.Compact(c.Files)
	for _, pattern := range slices.Concat(c.Exclude, c.Link) {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q: %w", pattern, err)
		}
	}
	if c.Propose != "" {
		c.Rounds = cmp.Or(c.Rounds, proposalRounds)
	} else {
		c.Rounds = cmp.Or(c.Rounds, sweepRounds)
	}
	return nil
}
