// Package catalog holds dated facts about platforms, GPUs, machines, zones and prices. data/README.md
// credits the sources.
//
// Running stacks are built from these rows, so a row is added and never repointed: a GPU keeps its
// default machine, and a zone that is added later serves only where a user names it.
package catalog

import (
	"embed"
	"encoding/csv"
	"strconv"
)

// Date is when the facts were gathered.
const Date = "2026-12-25"

//go:embed data/*.csv
var data embed.FS

// rows reads a table without its header. The tables are compiled in and a test reads each of them, so
// a malformed one is a bug and panics.
func rows(name string) [][]string {
	file := must(data.Open("data/" + name))
	return must(csv.NewReader(file).ReadAll())[1:]
}

func number(text string) int { return must(strconv.Atoi(text)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
