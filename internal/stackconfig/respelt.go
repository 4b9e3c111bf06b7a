package stackconfig

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gpukube/gpukube/internal/problem"
)

// respelt reports the unquoted values that reach the program as other text than was typed: 0755 as 493,
// 1.0 as 1, True as true.
func respelt(l *problem.List, config *yaml.Node) {
	for i := 0; i+1 < len(config.Content); i += 2 {
		namespace, name, prefixed := strings.Cut(config.Content[i].Value, ":")
		if !prefixed {
			namespace, name = Namespace, namespace
		}
		if problem.Fold(namespace) == Namespace {
			respeltEntry(l, "", name, config.Content[i+1], reflect.TypeFor[Config]())
		}
	}
}

func respeltEntry(l *problem.List, path, key string, node *yaml.Node, owner reflect.Type) {
	switch owner.Kind() {
	case reflect.Map:
		respeltNode(l, child(path, key), node, owner.Elem())
	case reflect.Struct:
		if field, ok := fieldsOf(owner).byFold[problem.Fold(key)]; ok {
			respeltNode(l, child(path, keyOf(field)), node, field.Type)
		}
	case reflect.String:
		// An item of a list of names and values.
		respeltNode(l, child(path, key), node, owner)
	}
}

func respeltNode(l *problem.List, path string, node *yaml.Node, kind reflect.Type) {
	if kind.Kind() == reflect.Pointer || kind.Kind() == reflect.Slice && node.Kind != yaml.SequenceNode {
		kind = kind.Elem()
	}
	switch node.Kind {
	case yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			respeltEntry(l, path, node.Content[i].Value, node.Content[i+1], kind)
		}
	case yaml.SequenceNode:
		for i, item := range node.Content {
			if kind.Kind() == reflect.Slice || kind.Kind() == reflect.Map {
				respeltNode(l, fmt.Sprintf("%s[%d]", path, i), item, kind.Elem())
			}
		}
	case yaml.ScalarNode:
		var value any
		if node.Decode(&value) != nil || kind == reflect.TypeFor[Token]() || kind == reflect.TypeFor[Quantity]() {
			return
		}
		read := fmt.Sprint(value)
		decimal, err := strconv.Atoi(node.Value)
		isText := kind.Kind() == reflect.String && read != node.Value && (node.Tag == "!!int" || node.Tag == "!!bool" || node.Tag == "!!float" && wholeNumber.MatchString(read))
		isOctal := kind.Kind() == reflect.Int && node.Tag == "!!int" && err == nil && read != strconv.Itoa(decimal)
		if isText || isOctal {
			l.Errorf(path, "YAML reads %s on line %d as %s; put it in quotes", node.Value, node.Line, read)
		}
	}
}
