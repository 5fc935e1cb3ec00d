// Uses files, timers and pipes as a command, and exports a function as a plugin.
package main

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func files() {
	check(os.MkdirAll("/box/a/b", 0o755))
	file := must(os.Create("/box/a/b/new"))
	packer := gzip.NewWriter(file)
	check(json.NewEncoder(packer).Encode(map[string]string{"word": os.Getenv("WORD")}))
	check(packer.Close())
	check(file.Sync())
	check(file.Close())
	check(os.Rename("/box/a/b/new", "/box/a/data"))
	check(os.Symlink("a/data", "/box/link"))
	check(os.Chtimes("/box/link", time.Unix(1, 0), time.Unix(2, 0)))
	fmt.Print(string(must(io.ReadAll(must(gzip.NewReader(must(os.Open("/box/link"))))))))
	fmt.Println("modified", must(os.Stat("/box/a/data")).ModTime().Unix())
	check(filepath.WalkDir("/box", func(path string, entry fs.DirEntry, err error) error {
		fmt.Println(path, entry.Type())
		return err
	}))
	check(os.RemoveAll("/box/a"))
	_, err := os.Open("/box/../secret")
	fmt.Println("refused", err != nil)
}

// The host sends its input only once it has read "ticked", so timers must run while a read waits.
func pipes() {
	go func() {
		ticker := time.NewTicker(5 * time.Millisecond)
		for range 3 {
			<-ticker.C
		}
		fmt.Println("ticked")
	}()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Println(strings.ToUpper(lines.Text()))
	}
}

var squares = map[int32]int64{}

func init() {
	for i := range int32(1000) {
		squares[i] = int64(i) * int64(i)
	}
}

//go:wasmexport square
func square(n int32) int64 {
	time.Sleep(time.Millisecond)
	return squares[n]
}

func main() {
	files()
	pipes()
	os.Exit(3)
}
