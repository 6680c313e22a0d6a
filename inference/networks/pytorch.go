package networks

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"
)

// readStateDictionary returns the float tensors of a file in PyTorch's old format: five pickles, of which the fourth
// is the dictionary and the fifth lists the storages that follow. The library's own loader takes only a path.
func readStateDictionary(file []byte) (map[string]constant, error) {
	rest, storages, itemSizes := bytes.NewReader(file), map[string]*constant{}, map[string]int64{}
	var pickles [5]any
	for i := range pickles {
		u := pickle.NewUnpickler(rest)
		u.FindClass = func(_, name string) (any, error) {
			if name == "_rebuild_tensor_v2" {
				return rebuildTensor{}, nil
			}
			return name, nil
		}
		u.PersistentLoad = func(id any) (any, error) {
			class, key := id.(*types.Tuple).Get(1), id.(*types.Tuple).Get(2).(string)
			storages[key], itemSizes[key] = &constant{}, 8 // the counters of a batch norm
			if class == "FloatStorage" {
				storages[key].dtype, itemSizes[key] = "float32", 4
			}
			return storages[key], nil
		}
		var err error
		if pickles[i], err = u.Load(); err != nil {
			return nil, fmt.Errorf("the network is no PyTorch state dictionary: %w", err)
		}
	}
	data := file[len(file)-rest.Len():]
	for _, key := range *pickles[4].(*types.List) {
		end := 8 + int64(binary.LittleEndian.Uint64(data))*itemSizes[key.(string)]
		storages[key.(string)].data, data = data[8:end], data[end:]
	}
	tensors := map[string]constant{}
	for name, entry := range pickles[3].(*types.OrderedDict).Map {
		tensors[name.(string)] = *entry.Value.(*constant)
	}
	return tensors, nil
}

// rebuildTensor gives a storage its shape. In a saved model, each tensor is all of its own storage.
type rebuildTensor struct{}

func (rebuildTensor) Call(args ...any) (any, error) {
	c := args[0].(*constant)
	for _, side := range *args[2].(*types.Tuple) {
		c.shape = append(c.shape, side.(int))
	}
	return c, nil
}
