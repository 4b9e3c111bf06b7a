package main

import (
	"encoding/json"
	"io"
	"os"

	"golang.org/x/term"
)

func writeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// palette colours text for a terminal, and leaves it plain for a pipe, a file or NO_COLOR.
type palette struct{ on bool }

func paletteFor(w io.Writer) palette {
	file, ok := w.(*os.File)
	return palette{on: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == ""}
}

func (p palette) paint(code, text string) string {
	if !p.on {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (p palette) bad(text string) string  { return p.paint("31", text) }
func (p palette) good(text string) string { return p.paint("32", text) }
func (p palette) warn(text string) string { return p.paint("33", text) }
func (p palette) bold(text string) string { return p.paint("1", text) }
