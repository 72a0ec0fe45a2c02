package formula

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/internal/limits"
)

// A formula comes from an input file, so its size is bounded.
const (
	maxBytes = 1 << 16
)

var (
	number = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
	name   = regexp.MustCompile(`^\w+`)
)

// Parse reads an expression.
func Parse(text string) (*Formula, error) {
	if len(text) > maxBytes {
		return nil, fmt.Errorf("the formula is longer than %d bytes", maxBytes)
	}
	p := parser{text: text}
	if err := p.terms(); err != nil {
		return nil, err
	}
	if p.skipSpace(); p.at < len(text) {
		return nil, p.errorf("expected an operator")
	}
	slices.Sort(p.operands)
	return &Formula{steps: p.steps, operands: slices.Compact(p.operands)}, nil
}

type parser struct {
	text     string
	at       int
	nesting  int
	steps    []step
	operands []string
}

func (p *parser) terms() error { return p.chain("+-", p.factors) }

func (p *parser) factors() error { return p.chain("*/", p.signed) }

// chain reads items joined by left-associative operators.
func (p *parser) chain(symbols string, item func() error) error {
	err := item()
	for err == nil {
		symbol := p.accept(symbols)
		if symbol == 0 {
			break
		}
		err = item()
		p.emit(operators[symbol], 2)
	}
	return err
}

// signed reads a power with its sign. Every kind of nesting passes through here.
func (p *parser) signed() error {
	if p.nesting++; p.nesting > limits.FormulaNesting {
		return p.errorf("nested more than %d deep", limits.FormulaNesting)
	}
	defer func() { p.nesting-- }()
	if p.accept("-") != 0 {
		err := p.signed()
		p.emit(negate, 1)
		return err
	}
	if err := p.atom(); err != nil || p.accept("^") == 0 {
		return err
	}
	err := p.signed()
	p.emit(operators['^'], 2)
	return err
}

func (p *parser) atom() error {
	switch p.accept("($") {
	case '(':
		if err := p.terms(); err != nil {
			return err
		}
		return p.expect(")")
	case '$':
		operand := p.take(name)
		if operand == "" {
			return p.errorf("expected the name of a metric")
		}
		p.steps, p.operands = append(p.steps, step{operand: operand}), append(p.operands, operand)
		return nil
	}
	if digits := p.take(number); digits != "" {
		value, err := strconv.ParseFloat(digits, 64)
		if err != nil {
			return p.errorf("the number is too large")
		}
		p.steps = append(p.steps, step{number: value})
		return nil
	}
	if word := p.take(name); word != "" {
		return p.call(word)
	}
	return p.errorf("expected a number, $name or function")
}

func (p *parser) call(word string) error {
	f, ok := functions[word]
	if !ok {
		p.at -= len(word)
		return p.errorf("unknown function %.40q", word)
	}
	if err := p.expect("("); err != nil {
		return err
	}
	args := 0
	for more := true; more; more = p.accept(",") != 0 {
		if err := p.terms(); err != nil {
			return err
		}
		args++
	}
	if args < f.minArgs || args > f.maxArgs {
		return p.errorf("wrong number of arguments for %s", word)
	}
	p.emit(f.apply, args)
	return p.expect(")")
}

func (p *parser) emit(apply func([]float64) float64, args int) {
	p.steps = append(p.steps, step{apply: apply, args: args})
}

func (p *parser) skipSpace() {
	p.at = len(p.text) - len(strings.TrimLeft(p.text[p.at:], " \t\r\n"))
}

// accept consumes and returns the next symbol if it is one of symbols, else 0.
func (p *parser) accept(symbols string) byte {
	if p.skipSpace(); p.at == len(p.text) || strings.IndexByte(symbols, p.text[p.at]) < 0 {
		return 0
	}
	p.at++
	return p.text[p.at-1]
}

func (p *parser) expect(symbol string) error {
	if p.accept(symbol) == 0 {
		return p.errorf("expected %q", symbol)
	}
	return nil
}

func (p *parser) take(pattern *regexp.Regexp) string {
	match := pattern.FindString(p.text[p.at:])
	p.at += len(match)
	return match
}

func (p *parser) errorf(format string, args ...any) error {
	return fmt.Errorf("column %d of the formula: %s", p.at+1, fmt.Sprintf(format, args...))
}
