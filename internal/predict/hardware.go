package predict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/gpus"
)

// maxHardware bounds work that grows with the square of the kinds.
const maxHardware = 256

// Spec is a row of a hardware table. What is not known is 0.
type Spec struct {
	Name string
	gpus.Peaks
	MemoryGB float64
}

// Price is what a kind of hardware costs for some length of time.
type Price struct {
	Name  string
	Price float64
}

// Input is all that is known.
type Input struct {
	History, Jobs Table
	Specs         []Spec
	Prices        []Price
}

type hardware struct {
	Spec
	price float64
	// pricedAs is the shorter name that its price was given under, if any.
	pricedAs string
	// isOffered is false for what only a job names, or a hardware table beside prices.
	isOffered bool
}

// catalogue is every kind of hardware that any input names, in the order of their keys.
type catalogue struct {
	kinds []hardware
	place map[string]int // by each spelling
}

func newCatalogue(in Input) (catalogue, error) {
	byKey, bySpelling := map[string]*hardware{}, map[string]*hardware{}
	add := func(name string, isOffered bool) *hardware {
		if bySpelling[name] == nil {
			key := HardwareKey(name)
			byKey[key] = cmp.Or(byKey[key], &hardware{Spec: Spec{Name: name}})
			bySpelling[name] = byKey[key]
		}
		bySpelling[name].isOffered = bySpelling[name].isOffered || isOffered
		return bySpelling[name]
	}
	for _, row := range in.History.Rows {
		add(row.Hardware, true)
	}
	fuller := fullerNames(in.Prices, byKey)
	for _, price := range in.Prices {
		if kind := fuller[HardwareKey(price.Name)]; kind != nil {
			kind.price, kind.pricedAs = price.Price, price.Name
		} else {
			add(price.Name, true).price = price.Price
		}
	}
	for _, row := range in.Jobs.Rows {
		if kind := fuller[HardwareKey(row.Hardware)]; kind != nil {
			bySpelling[row.Hardware] = kind
		} else if row.Hardware != "" {
			add(row.Hardware, false)
		}
	}
	hasSpec := map[string]bool{}
	for _, spec := range in.Specs {
		key := HardwareKey(spec.Name)
		if kind := fuller[key]; kind != nil && !hasSpec[HardwareKey(kind.Name)] { // it is called as in the prices
			kind.Peaks, kind.MemoryGB = spec.Peaks, spec.MemoryGB
		} else if len(in.Prices) == 0 || byKey[key] != nil {
			kind := add(spec.Name, len(in.Prices) == 0)
			kind.Peaks, kind.MemoryGB, hasSpec[key] = spec.Peaks, spec.MemoryGB, true
		}
	}
	if len(byKey) > maxHardware {
		return catalogue{}, fmt.Errorf("there are %d kinds of hardware, and at most %d can be compared; does column hardware name machines instead of kinds?", len(byKey), maxHardware)
	}
	c, keys := catalogue{place: map[string]int{}}, slices.Sorted(maps.Keys(byKey))
	for _, key := range keys {
		kind := *byKey[key]
		known, _ := gpus.Find(kind.Name, int64(kind.MemoryGB*1e9))
		if kind.GBPerS = cmp.Or(kind.GBPerS, known.GBPerS); len(kind.TFlops) == 0 {
			kind.TFlops = known.TFlops
		}
		c.kinds = append(c.kinds, kind)
	}
	for name, kind := range bySpelling {
		c.place[name], _ = slices.BinarySearch(keys, HardwareKey(kind.Name))
	}
	return c, nil
}

// fullerNames pairs the key of a price list's "A100" with the history's "NVIDIA A100-SXM4-40GB", if neither has another match.
func fullerNames(prices []Price, ofHistory map[string]*hardware) map[string]*hardware {
	isPriced := map[string]bool{}
	for _, price := range prices {
		isPriced[HardwareKey(price.Name)] = true
	}
	matches, claims := map[string][]*hardware{}, map[*hardware]int{}
	for _, kind := range ofHistory {
		words := hardwareWords(kind.Name)
		for end := range words {
			if key := strings.Join(words[:end+1], ""); isPriced[key] {
				matches[key], claims[kind] = append(matches[key], kind), claims[kind]+1
			}
		}
	}
	fuller := map[string]*hardware{}
	for key, kinds := range matches {
		if len(kinds) == 1 && claims[kinds[0]] == 1 && ofHistory[key] == nil {
			fuller[key] = kinds[0]
		}
	}
	return fuller
}
