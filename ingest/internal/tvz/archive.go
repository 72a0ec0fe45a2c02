package tvz

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/internal/element"
	"github.com/hpcq/hpcq/internal/limits"
)

const (
	manifestName = "manifest.json"
	arraysName   = "tensors.npz"
)

// archive is the zip of a manifest and a zip of arrays.
type archive struct {
	manifest *zip.File
	arrays   map[string]*zip.File
	unpacked uint64
}

func members(content []byte) (map[string]*zip.File, error) {
	if bytes.Count(content, []byte("PK\x01\x02")) > limits.Members { // archive/zip would hold an entry for each
		return nil, limits.Exceeded("the archive has more than %d files", limits.Members)
	}
	r, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, fmt.Errorf("the archive is damaged or cut short: %w", err)
	}
	files := make(map[string]*zip.File, len(r.File))
	for _, file := range r.File {
		files[file.Name] = file
	}
	return files, nil
}

// checkSize can trust what a zip says beforehand, as archive/zip holds it to that.
func checkSize(file *zip.File, name string, limit uint64) error {
	if file == nil {
		return fmt.Errorf("the archive lacks %s", name)
	} else if file.UncompressedSize64 > limit {
		return fmt.Errorf("%s unpacks to more than %d MiB, which is hpcq's limit", name, limit>>20)
	}
	return nil
}

func unpack(file *zip.File) ([]byte, error) {
	in, err := file.Open()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	defer in.Close()
	content, err := io.ReadAll(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	return content, nil
}

func openArchive(content []byte) (*archive, error) {
	files, err := members(content)
	if err != nil {
		return nil, err
	}
	a := &archive{manifest: files[manifestName]}
	if err := errors.Join(checkSize(a.manifest, manifestName, limits.TVZBytes), checkSize(files[arraysName], arraysName, limits.TVZBytes)); err != nil {
		return nil, err
	}
	if content, err = unpack(files[arraysName]); err == nil {
		a.arrays, err = members(content)
	}
	return a, err
}

// array is a NumPy array.
type array struct {
	element.Type
	count int
	data  []byte // little-endian, with the last index running fastest
}

func (a array) at(i int) uint64 { return element.Bits(a.data[i*a.Width : (i+1)*a.Width]) }

// admit holds an array to the limits, without unpacking it.
func (a *archive) admit(key string) error {
	file := a.arrays[key+".npy"]
	if err := checkSize(file, fmt.Sprintf("the array %.80q", key), limits.ArrayBytes); err != nil {
		return err
	}
	if a.unpacked += file.UncompressedSize64; a.unpacked > limits.ArraysBytes {
		return fmt.Errorf("its arrays unpack to more than %d GiB, which is hpcq's limit", limits.ArraysBytes>>30)
	}
	return nil
}

// array unpacks one that has been admitted.
func (a *archive) array(key string) (array, error) {
	file := a.arrays[key+".npy"]
	content, err := unpack(file)
	if err != nil {
		return array{}, err
	}
	result, err := parseArray(content)
	if err != nil {
		return array{}, fmt.Errorf("%s: %w", file.Name, err)
	}
	return result, nil
}

var (
	arrayHeader = regexp.MustCompile(`^\{'descr': '([<|>])([a-zA-Z])(\d+)', 'fortran_order': (True|False), 'shape': \(([\d, ]*)\)`)
	classes     = map[string]element.Class{"b": element.Unsigned, "u": element.Unsigned, "i": element.Signed, "f": element.Float}

	errNoNumbers = errors.New("it is not an array of plain numbers")
)

func parseArray(content []byte) (a array, err error) {
	const magic = "\x93NUMPY"
	if len(content) < 12 || string(content[:len(magic)]) != magic {
		return a, errors.New("it is not a NumPy array")
	}
	start, length := 10, int(binary.LittleEndian.Uint16(content[8:]))
	if content[len(magic)] > 1 {
		start, length = 12, int(binary.LittleEndian.Uint32(content[8:]))
	}
	end := min(start+length, len(content))
	header := arrayHeader.FindStringSubmatch(string(content[start:min(end, 1<<12)]))
	if header == nil {
		return a, errNoNumbers
	}
	a.Class, a.data = classes[header[2]], content[end:]
	if a.Width, _ = strconv.Atoi(header[3]); a.Class == element.Raw || !a.IsValid() {
		return a, errNoNumbers
	}
	shape := strings.ReplaceAll(header[5], ",", " ")
	layout, err := element.ParseLayout(shape, strings.Repeat("0 ", len(strings.Fields(shape))))
	if a.count = int(layout.Elements); err != nil || a.count*a.Width != len(a.data) {
		return a, fmt.Errorf("its %d bytes do not fit the shape (%.80s)", len(a.data), header[5])
	}
	if header[1] == ">" {
		for value := range slices.Chunk(a.data, a.Width) {
			slices.Reverse(value)
		}
	}
	if header[4] == "True" {
		a.data = transposed(a, layout.Shape)
	}
	return a, nil
}

// transposed reorders an array whose first index runs fastest.
func transposed(a array, shape []int64) []byte {
	data := make([]byte, 0, len(a.data))
	for place := range int64(a.count) {
		from, stride := int64(0), int64(a.count)
		for _, size := range slices.Backward(shape) {
			stride /= size
			from, place = from+place%size*stride, place/size
		}
		data = append(data, a.data[int(from)*a.Width:][:a.Width]...)
	}
	return data
}
