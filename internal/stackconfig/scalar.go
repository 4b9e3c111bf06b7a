package stackconfig

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gpukube/gpukube/components/gpu"
)

var (
	wholeNumber = regexp.MustCompile(`^[+-]?[0-9]+$`)
	// yamlDate is what Pulumi makes of an unquoted date.
	yamlDate = regexp.MustCompile(`^[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9:.]+ [+-][0-9]{4} \S+$`)
	days     = regexp.MustCompile(`^([0-9]{1,4})d`)
)

func describe(raw any) string {
	switch value := raw.(type) {
	case map[string]any:
		return "a map"
	case []any:
		return "a list"
	case string:
		return strconv.Quote(value)
	case nil:
		return "a single value"
	}
	return fmt.Sprint(raw)
}

func (d *decoder) scalar(path string, raw any, out reflect.Value) {
	switch raw.(type) {
	case map[string]any, []any:
		d.errorf(path, "is %s; write a single value, in quotes if it has a colon or brackets", describe(raw))
		return
	}
	if out.Kind() == reflect.String {
		d.text(path, raw, out)
		return
	}
	text := strings.TrimSpace(fmt.Sprint(raw))
	switch {
	case text == "":
		d.errorf(path, "has no value; give one, or remove the key")
	case out.Type() == reflect.TypeFor[time.Duration]():
		d.duration(path, text, out)
	case out.Kind() == reflect.Bool:
		value, ok := map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}[strings.ToLower(text)]
		if out.SetBool(value); !ok {
			d.errorf(path, "%s is neither true nor false; write one of the two", describe(raw))
		}
	case out.Kind() == reflect.Int:
		d.integer(path, text, out)
	default:
		amount, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(amount) || math.IsInf(amount, 0) {
			d.errorf(path, "%s is not a number; write digits alone, such as 5000, with no sign of currency and no separators", describe(raw))
			return
		}
		out.SetFloat(amount)
	}
}

func (d *decoder) text(path string, raw any, out reflect.Value) {
	text, kind := fmt.Sprint(raw), out.Type()
	shown := text
	if kind == reflect.TypeFor[Sensitive]() {
		shown = "the value"
	}
	_, isNumber := raw.(json.Number)
	switch {
	case kind == reflect.TypeFor[Token]() || kind == reflect.TypeFor[Quantity]():
	case isNumber && !wholeNumber.MatchString(text):
		d.errorf(path, "%s was read as a number, which loses digits such as the last of 1.30; put it in quotes", shown)
		return
	case yamlDate.MatchString(text):
		d.errorf(path, "%s was read as a date, which changes its spelling; put it in quotes", shown)
		return
	}
	// What a program is handed arrives as typed. In a name, a stray space is never meant.
	if kind != reflect.TypeFor[Sensitive]() && !isWords(path) {
		text = strings.TrimSpace(text)
	}
	out.SetString(text)
}

var wordsPath = regexp.MustCompile(`\.(command|args)\[[0-9]+\]$`)

func isWords(path string) bool { return wordsPath.MatchString(path) }

func (d *decoder) integer(path, text string, out reflect.Value) {
	value, err := strconv.ParseInt(text, 10, 32)
	_, notNumber := strconv.ParseFloat(text, 64)
	switch {
	case err == nil:
		out.SetInt(value)
	case wholeNumber.MatchString(text):
		d.errorf(path, "%s is too large; use a smaller number", text)
	case notNumber == nil && strings.HasSuffix(path, ".gpus"):
		d.errorf(path, "%s is not a whole number, and Kubernetes hands out whole GPUs; use 1, on a pool with sharing for part of a card", text)
	default:
		d.errorf(path, "%q is not a whole number; write digits alone, without a unit", text)
	}
}

func (d *decoder) duration(path, text string, out reflect.Value) {
	var whole time.Duration
	rest := strings.ToLower(text)
	if parts := days.FindStringSubmatch(rest); parts != nil {
		count, _ := strconv.Atoi(parts[1])
		whole, rest = time.Duration(count)*24*time.Hour, "0s"+rest[len(parts[0]):]
	}
	part, err := time.ParseDuration(rest)
	if err != nil || whole+part < 0 {
		d.errorf(path, "%q is not a length of time; write it with a unit, such as 90m, 12h or 3d", text)
		return
	}
	out.SetInt(int64(whole + part))
}

// zeroCounts reports whether a 0 or an empty text that the user wrote means just that. Elsewhere it would silently become the default.
func zeroCounts(owner reflect.Type, field reflect.StructField) bool {
	return owner == reflect.TypeFor[gpu.Taint]() || owner == reflect.TypeFor[gpu.Pool]() && (field.Name == "MinNodes" || field.Name == "MaxNodes")
}

// plainNumbers turns the numbers of a tree into float64, which is all that Pulumi can send.
func plainNumbers(raw any) any {
	switch value := raw.(type) {
	case json.Number:
		number, _ := value.Float64()
		return number
	case map[string]any:
		plain := make(map[string]any, len(value))
		for key, item := range value {
			plain[key] = plainNumbers(item)
		}
		return plain
	case []any:
		plain := make([]any, len(value))
		for i, item := range value {
			plain[i] = plainNumbers(item)
		}
		return plain
	}
	return raw
}
