package text

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"threshold", "threads", "top", "to", "flat", "MPI_Allreduce"}
	for typed, want := range map[string]string{
		"treshold": "threshold", "thread": "threads", "falt": "flat", "tpo": "top", "thres": "threshold", "mpi_alreduce": "MPI_Allreduce",
		"": "", "x": "", "sideways": "",
	} {
		if got := Nearest(typed, known); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
