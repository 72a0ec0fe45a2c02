package activity

import (
	"context"

	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// Models holds what each input has recorded of its GPUs.
type Models map[int32][]schemas.Device

// Models reads table devices.
func (r *Run) Models(ctx context.Context) (Models, error) {
	models := Models{}
	return models, store.Each(ctx, r.DB, schemas.Devices, nil, func(d *schemas.Device) error {
		models[d.InputID] = append(models[d.InputID], *d)
		return nil
	})
}

// Of returns an input's GPU, or the zero value if it describes none.
// Its first stands in for one that it lacks, as AMD's traces number them in two ways.
func (m Models) Of(input, number int32) (found schemas.Device) {
	for i, d := range m[input] {
		if i == 0 || d.Device == number {
			found = d
		}
	}
	return found
}
