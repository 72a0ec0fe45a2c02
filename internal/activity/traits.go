package activity

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
)

// Trait is what a context's path says about the time spent in it.
type Trait uint16

// The traits. The last five pass down to callees.
const (
	// Communicates marks a kernel.
	Communicates Trait = 1 << iota
	// mayBlock marks an asynchronous copy, which waits if its memory is pageable.
	mayBlock
	// HostCollective marks a collective that the CPU carries out, as Gloo's are.
	HostCollective
	// WaitsInOpenMP marks time in the runtime itself, not in the code that it runs.
	WaitsInOpenMP
	BelowOpenMP
	waitsForGPU
	WaitsInMPI
	InBackward
	inMPISetUp
)

// Is reports whether a context has any of the traits.
func (r *Run) Is(id cct.ID, traits Trait) bool { return r.traits[id]&traits != 0 }

var (
	ncclKernel = regexp.MustCompile(`(?i)[nr]ccl`)
	gpuWait    = regexp.MustCompile(`^(hpcrun_)?((cuda|hip|cu)(Stream|Device|Event|Ctx|Thread)Synchronize|(cuda|hip|cu)Memcpy|cl(Finish|WaitForEvents|Enqueue(Read|Write|Map)Buffer)$|` +
		`ze\w+Synchronize|hsa_signal_wait|<gpu sync>)`)
	// Before 2022, a node had no evaluate_function around it.
	backwardNode = regexp.MustCompile(`^autograd::engine::evaluate_function|^torch::autograd::|Backward\d*$`)
	mpiCall      = regexp.MustCompile(`(?i)^p?mpi_`)
	mpiSetUp     = regexp.MustCompile(`(?i)^(p|ompi_)?mpi_(init|finalize|file_)`)
	mpiModule    = regexp.MustCompile(`^libmpi(ch|_\w+|fort|cxx)?[.-]`)

	openMPModule = regexp.MustCompile(`^lib(gomp|i?omp5?|nvomp|xlsmp|craymp)[.-]`)
	openMPFrame  = regexp.MustCompile(`^(gomp_|GOMP_|__kmpc?_|<omp .*barrier)`)
	systemModule = regexp.MustCompile(`^(lib(c|pthread|rt)[.-]|ld-|\[|<|vmlinux|libhpcrun)`)
)

func traitsOf(tree *cct.Tree, options Options) []Trait {
	byFrame, isSystem := make([]Trait, len(tree.Frames())), make([]bool, len(tree.Frames()))
	type module struct {
		traits   Trait
		isSystem bool
	}
	modules := map[string]module{"": {}}
	for id := range byFrame {
		f := &tree.Frames()[id]
		m, ok := modules[f.Module]
		if name := path.Base(f.Module); !ok {
			m = module{when(mpiModule.MatchString(name), WaitsInMPI) | when(openMPModule.MatchString(name), WaitsInOpenMP), systemModule.MatchString(name)}
			modules[f.Module] = m
		}
		if isSystem[id] = m.isSystem || f.Kind.InsideFunction(); !f.Kind.InsideFunction() {
			byFrame[id] = m.traits | traitsOfName(f, options)
		}
	}
	traits := make([]Trait, tree.Len())
	for id := cct.Root + 1; int(id) < tree.Len(); id++ {
		above, frame := traits[tree.Parent(id)], tree.FrameID(id)
		traits[id] = byFrame[frame] | above&(BelowOpenMP|waitsForGPU|WaitsInMPI|InBackward|inMPISetUp|when(isSystem[frame], WaitsInOpenMP))
		traits[id] |= when(traits[id]&WaitsInOpenMP != 0, BelowOpenMP)
		if traits[id]&inMPISetUp != 0 {
			traits[id] &^= WaitsInMPI
		}
	}
	return traits
}

func when(applies bool, trait Trait) Trait {
	if applies {
		return trait
	}
	return 0
}

func traitsOfName(f *cct.Frame, options Options) Trait {
	switch name := f.Name; {
	case f.HasAddress || f.Kind == cct.KindPython:
		return 0
	case f.Kind == cct.KindKernel:
		return when(ncclKernel.MatchString(name) || options.Communication != nil && options.Communication.MatchString(name), Communicates)
	case gpuWait.MatchString(name) && strings.Contains(name, "Async"):
		return mayBlock
	default:
		return when(gpuWait.MatchString(name), waitsForGPU) | when(mpiCall.MatchString(name), WaitsInMPI) | when(mpiSetUp.MatchString(name), inMPISetUp) |
			when(openMPFrame.MatchString(name), WaitsInOpenMP) | when(f.Kind == cct.KindOperator && backwardNode.MatchString(name), InBackward) |
			when(strings.HasPrefix(name, "gloo:") || strings.HasPrefix(name, "mpi:"), HostCollective)
	}
}

// HasAny reports whether any context has any of the traits.
func (r *Run) HasAny(traits Trait) bool {
	return slices.ContainsFunc(r.traits, func(t Trait) bool { return t&traits != 0 })
}

// IsPlainCode reports whether frames are all of sampled native code that has nothing to do with a GPU, MPI or OpenMP.
func IsPlainCode(frames []cct.Frame) bool {
	return !slices.ContainsFunc(frames, func(f cct.Frame) bool {
		switch f.Kind {
		case cct.KindRoot, cct.KindLoop, cct.KindLine:
			return false
		case cct.KindFunction, cct.KindInlined, cct.KindPlaceholder:
			return strings.HasPrefix(f.Name, "<gpu") || traitsOfName(&f, Options{}) != 0
		}
		return true
	})
}

// IsCollectiveKernel reports whether a kernel is one of NCCL's or RCCL's.
func IsCollectiveKernel(name string) bool { return ncclKernel.MatchString(name) }
