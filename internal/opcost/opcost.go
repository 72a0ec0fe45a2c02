// Package opcost counts the flops and bytes that a PyTorch operator needs, from its recorded inputs.
package opcost

import (
	"encoding/json"
	"slices"
	"strings"
)

// Cost is the least work of one call. It counts a multiply-add as two, and each tensor as moved once.
type Cost struct {
	Flops, Bytes float64
	Precision    string // see schemas.Roofline; empty for integers
	Shapes       string // of the tensors that decide it
}

// call is the recorded inputs of one.
type call struct {
	shapes  []shape // empty for what is no tensor, or has no dimensions
	types   []string
	scalars []string
}

type shape []float64

func (s shape) size() float64 {
	size := 1.0
	for _, n := range s {
		size *= n
	}
	return size
}

type model struct {
	// count returns the flops and the elements that are written; ok is false if the inputs do not tell.
	count func(c call) (flops, written float64, ok bool)
	// main is the input whose type is that of the work.
	main int
}

var models = func() map[string]model {
	all := map[string]model{
		"mm": product(0), "bmm": product(0), "_scaled_mm": product(0), "_int_mm": product(0), "addmm": product(1), "baddbmm": product(1),
		"convolution": {convolution, 0}, "convolution_backward": {convolutionBackward, 0},
		"copy_": {func(c call) (float64, float64, bool) { return 0, 0, len(c.shapes) > 1 }, 0}, // its first input is what it writes
	}
	for kind, causalAt := range map[string]int{"flash_attention": 4, "flash_attention_for_cpu": 4, "efficient_attention": 6, "cudnn_attention": 6} {
		all["_scaled_dot_product_"+kind] = model{func(c call) (float64, float64, bool) { return attention(c, 0, c.scalar(causalAt) == "True") }, 0}
		all["_scaled_dot_product_"+kind+"_backward"] = model{attentionBackward, 0}
	}
	for name := range strings.FieldsSeq(`add add_ sub sub_ mul mul_ div div_ clamp_min clamp_min_ gelu silu sigmoid tanh exp sqrt rsqrt _softmax _log_softmax
		native_layer_norm threshold_backward gelu_backward silu_backward _softmax_backward_data`) {
		all[name] = model{elementwise, 0}
	}
	return all
}()

// Knows reports whether there is a model of an operator, such as aten::mm.
func Knows(operator string) bool {
	name, isAten := strings.CutPrefix(operator, "aten::")
	return isAten && models[name].count != nil
}

// Of returns the cost of a call of an operator that it Knows, given the columns of span_args.
func Of(operator, shapes, types, args string) (Cost, bool) {
	var c call
	var dims []json.RawMessage
	var rest struct {
		Scalars []string `json:"Concrete Inputs"`
	}
	_ = json.Unmarshal([]byte(args), &rest) // old writers have none
	if json.Unmarshal([]byte(shapes), &dims) != nil || json.Unmarshal([]byte(types), &c.types) != nil || len(dims) != len(c.types) {
		return Cost{}, false
	}
	var cost Cost
	var tensors []string
	for i, text := range dims {
		var s shape
		if json.Unmarshal(text, &s) != nil || slices.ContainsFunc(s, func(n float64) bool { return n < 0 }) {
			return Cost{}, false
		}
		if c.shapes = append(c.shapes, s); len(s) > 0 {
			size, _ := elementOf(c.types[i])
			cost.Bytes, tensors = cost.Bytes+size*s.size(), append(tensors, strings.ReplaceAll(strings.Trim(string(text), "[]"), ",", "x"))
		}
	}
	c.scalars = rest.Scalars
	m := models[strings.TrimPrefix(operator, "aten::")]
	flops, written, ok := m.count(c)
	if !ok {
		return Cost{}, false
	}
	size, precision := elementOf(c.types[m.main])
	cost = Cost{flops, cost.Bytes + size*written, precision, strings.Join(tensors, ", ")}
	const absurd = 1e30
	return cost, size > 0 && cost.Bytes > 0 && cost.Bytes+cost.Flops < absurd
}

func elementOf(typeName string) (bytes float64, precision string) {
	switch typeName {
	case "double":
		return 8, "fp64"
	case "float":
		return 4, "fp32"
	case "c10::Half", "c10::BFloat16":
		return 2, "fp16"
	case "signed char", "unsigned char", "bool":
		return 1, "fp8"
	}
	if strings.HasPrefix(typeName, "c10::Float8") {
		return 1, "fp8"
	}
	return map[string]float64{"long int": 8, "long": 8, "int": 4, "short int": 2}[typeName], ""
}

func (c call) scalar(i int) string {
	if i < len(c.scalars) {
		return c.scalars[i]
	}
	return ""
}

// have reports whether so many inputs from one on are tensors with the same number of dimensions, and at least so many.
func (c call) have(from, count, leastDims int) bool {
	return from+count <= len(c.shapes) && !slices.ContainsFunc(c.shapes[from:from+count], func(s shape) bool {
		return len(s) < leastDims || len(s) != len(c.shapes[from])
	})
}
