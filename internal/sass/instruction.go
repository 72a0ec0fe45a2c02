// Package sass reads the text of NVIDIA's machine code, from compute capability 7.0 on: what an
// instruction reads and writes, how control flows, and listings as disassemblers save them.
package sass

import (
	"slices"
	"strconv"
	"strings"
)

// Size is the number of bytes of every instruction.
const Size = 16

// Instruction is what the text of one says.
type Instruction struct {
	Opcode    string
	Modifiers []string
	Guard     Guard
	// Defs are written, and Uses, which include the guard, are read.
	Defs, Uses []Resource
	// Targets are the addresses that a branch or call names.
	Targets []int64
	// IsIndexed says that it reads a constant at an address that may differ between threads.
	IsIndexed bool
	// HasCondition says that a branch depends on more than its guard.
	HasCondition bool
	Class        Class
	// Bits is the width of a thread's data; 0 if it has none.
	Bits int
}

// Guard is the predicate that an instruction runs under. The zero value is none.
type Guard struct {
	Predicate Resource
	IsNegated bool
}

// IsSet reports whether there is a guard.
func (g Guard) IsSet() bool { return g.Predicate != 0 }

// Opposite returns the guard that holds when g does not.
func (g Guard) Opposite() Guard { return Guard{g.Predicate, !g.IsNegated} }

// maxTextBytes is far beyond any real instruction but a branch with a table.
const maxTextBytes = 64 << 10

// Parse reads an instruction such as "@!P0 LDG.E.64 R2, desc[UR4][R6.64+0x10]". It never fails:
// an opcode that it does not know follows the common pattern, in which results come first.
func Parse(text string) *Instruction {
	i := &Instruction{}
	word, rest := cutWord(strings.TrimRight(text[:min(len(text), maxTextBytes)], "; \t"))
	if guard, ok := strings.CutPrefix(word, "@"); ok {
		if o := parseOperand(guard); o.isPredicate && len(o.registers) == 1 {
			i.Guard = Guard{o.registers[0].Resource, guard[0] == '!'}
			i.Uses = append(i.Uses, i.Guard.Predicate)
		}
		word, rest = cutWord(rest)
	}
	parts := strings.Split(word, ".")
	i.Opcode, i.Modifiers = parts[0], parts[1:]
	i.Class = classOf(i.Opcode)
	i.Bits = i.bits()
	i.readOperands(splitOperands(rest))
	return i
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, " \t")
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}

// Has reports whether the opcode has one of some modifiers.
func (i *Instruction) Has(modifiers ...string) bool {
	return slices.ContainsFunc(i.Modifiers, func(m string) bool { return slices.Contains(modifiers, m) })
}

func (i *Instruction) readOperands(operands []operand) {
	results := i.countResults(operands)
	sources := 0
	for place, o := range operands {
		list, width := &i.Uses, 1
		switch {
		case o.isRegister && place < results:
			list, width = &i.Defs, i.resultWidth()
		case o.isRegister:
			width = i.sourceWidth(sources)
		case o.isPredicate && place < results:
			list = &i.Defs
		case o.isMemory && i.Class == Constant:
			i.IsIndexed = slices.ContainsFunc(o.registers, func(r register) bool { return r.isBase })
		}
		if place >= results && !o.isPredicate {
			sources++
		}
		for _, r := range o.registers {
			if r.isBase && i.Class == Global && i.Has("E") && i.isGlobalAddress(operands, place) {
				r.width = 2 // before compute capability 8.0, a 64-bit address has no suffix
			}
			*list = r.appendTo(*list, max(r.width, width))
		}
		if i.Class == Control {
			i.readTarget(o)
		}
	}
}

// isGlobalAddress tells the two addresses of an asynchronous copy apart.
func (i *Instruction) isGlobalAddress(operands []operand, place int) bool {
	return i.Opcode != "LDGSTS" || slices.ContainsFunc(operands[:place], func(o operand) bool { return o.isMemory })
}

func (i *Instruction) readTarget(o operand) {
	i.HasCondition = i.HasCondition || o.isPredicate && len(o.registers) > 0 || i.Has("DIV", "CONV")
	if digits, ok := strings.CutPrefix(o.text, "0x"); ok && namesTargets[i.Opcode] {
		if address, err := strconv.ParseInt(digits, 16, 64); err == nil && address >= 0 {
			i.Targets = append(i.Targets, address)
		}
	}
}

// countResults returns how many of the leading operands are written.
func (i *Instruction) countResults(operands []operand) (n int) {
	predicates := func() {
		for most := n + 2; n < min(most, len(operands)) && operands[n].isPredicate; {
			n++
		}
	}
	switch {
	case i.Class == Control || writesNothing[i.Opcode]:
		return 0
	case i.Opcode == "VOTE" || i.Opcode == "VOTEU":
		return max(len(operands)-1, 0)
	}
	if predicates(); strings.Contains(i.Opcode, "SETP") || writesOnlyPredicates[i.Opcode] || n == len(operands) || !operands[n].isRegister {
		return n
	}
	n++
	if hasTwo := fetchesTexels[i.Opcode] || i.Has("256"); hasTwo && n < len(operands) && operands[n].isRegister {
		return n + 1
	}
	predicates()
	return n
}

// Outstanding returns the scoreboard that a DEPBAR waits on, and how many of its producers may still be under way.
func Outstanding(text string) (scoreboard, producers int, ok bool) {
	_, rest, _ := strings.Cut(text, "DEPBAR.LE")
	operands := splitOperands(rest)
	if len(operands) < 2 || !strings.HasPrefix(operands[0].text, "SB") {
		return 0, 0, false
	}
	number, err := strconv.ParseUint(operands[0].text[2:], 10, 8)
	left, _ := strconv.ParseUint(operands[1].text, 0, 8)
	return int(number), int(left), err == nil && number < Scoreboards
}
