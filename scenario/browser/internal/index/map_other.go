//go:build !unix

package index

import "os"

// mapFile reads a file whole, on systems without mmap.
func mapFile(path string) (data []byte, unmap func(), err error) {
	data, err = os.ReadFile(path)
	return data, func() {}, err
}
