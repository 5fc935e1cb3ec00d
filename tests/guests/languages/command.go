// A command that uses files, timers, goroutines and both pipes. It expects an empty /box.
package main

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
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
	file := must(os.Create("/box/a/b/squares.gz"))
	packer := gzip.NewWriter(file)
	squares := map[string]int{}
	for i := range 20000 {
		squares[fmt.Sprint(i)] = i * i
	}
	check(json.NewEncoder(packer).Encode(squares))
	check(packer.Close())
	check(file.Close())
	check(os.Rename("/box/a/b/squares.gz", "/box/a/moved.gz"))
	check(os.Symlink("moved.gz", "/box/a/link"))

	text := must(io.ReadAll(must(gzip.NewReader(must(os.Open("/box/a/link"))))))
	fmt.Printf("%x\n", sha256.Sum256(text))
	fmt.Println(must(filepath.Glob("/box/a/*")))
	check(os.RemoveAll("/box/a"))
	fmt.Println(len(must(os.ReadDir("/box"))))
}

func timers() {
	start := time.Now()
	order := make(chan int)
	for _, delay := range []int{3, 1, 2} {
		time.AfterFunc(time.Duration(delay)*50*time.Millisecond, func() { order <- delay })
	}
	fmt.Println(<-order+<-order+<-order, time.Since(start) >= 150*time.Millisecond)
}

func recovers() {
	defer func() { fmt.Println(recover()) }()
	fmt.Println(os.Args[len(os.Args)])
}

func main() {
	fmt.Println(os.Args[1:], os.Getenv("GREETING"))
	files()
	timers()
	recovers()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Println(strings.ToUpper(lines.Text()))
	}
	os.Exit(7)
}
