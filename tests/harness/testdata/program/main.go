// Command program registers the resources under the config key "resources", each after those that it needs.
// In an input, ${NAME.PATH} stands for an output of another resource, and ${charts} for the chart repository.
package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

type spec struct {
	Type, Provider, Read string
	Inputs               map[string]any
	After, Ignore        []string
}

// outputs is any resource; the field without a name takes every output.
type outputs struct {
	pulumi.CustomResourceState
	All pulumi.MapOutput `pulumi:""`
}

type program struct {
	ctx       *pulumi.Context
	specs     map[string]spec
	made      map[string]*outputs
	providers map[string]*pulumi.ProviderResourceState
}

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		p := program{ctx: ctx, made: map[string]*outputs{}, providers: map[string]*pulumi.ProviderResourceState{}}
		text, _ := ctx.GetConfig("fixture:resources")
		if err := json.Unmarshal([]byte(text), &p.specs); err != nil {
			return err
		}
		for name := range p.specs {
			p.register(name)
		}
		return nil
	})
}

func (p program) register(name string) {
	if p.made[name] != nil || p.providers[name] != nil {
		return
	}
	s := p.specs[name]
	options := []pulumi.ResourceOption{pulumi.IgnoreChanges(s.Ignore)}
	for _, other := range s.After {
		p.register(other)
		options = append(options, pulumi.DependsOn([]pulumi.Resource{p.made[other]}))
	}
	if s.Provider != "" {
		p.register(s.Provider)
		options = append(options, pulumi.Provider(p.providers[s.Provider]))
	}
	var err error
	switch inputs := p.resolve(s.Inputs); {
	case strings.HasPrefix(s.Type, "pulumi:providers:"):
		p.providers[name] = &pulumi.ProviderResourceState{}
		err = p.ctx.RegisterResource(s.Type, name, inputs, p.providers[name], options...)
	case s.Read != "":
		p.made[name] = &outputs{}
		err = p.ctx.ReadResource(s.Type, name, pulumi.ID(s.Read), inputs, p.made[name], options...)
	default:
		p.made[name] = &outputs{}
		err = p.ctx.RegisterResource(s.Type, name, inputs, p.made[name], options...)
	}
	if err != nil {
		panic(err)
	}
}

var reference = regexp.MustCompile(`\$\{(\w+)\.?([^}]*)\}`)

func (p program) resolve(value any) pulumi.Input {
	switch v := value.(type) {
	case map[string]any:
		object := pulumi.Map{}
		for key, item := range v {
			object[key] = p.resolve(item)
		}
		return object
	case []any:
		list := pulumi.Array{}
		for _, item := range v {
			list = append(list, p.resolve(item))
		}
		return list
	case string:
		var args []any
		for _, match := range reference.FindAllStringSubmatch(v, -1) {
			args = append(args, p.output(match[1], match[2]))
		}
		return pulumi.Sprintf(reference.ReplaceAllString(v, "%v"), args...)
	default:
		return pulumi.Any(v)
	}
}

func (p program) output(name, path string) any {
	if name == "charts" {
		address, _ := p.ctx.GetConfig("fixture:chartRepository")
		return address
	}
	p.register(name)
	if path == "id" {
		return p.made[name].ID()
	}
	return p.made[name].All.ApplyT(func(all map[string]any) (string, error) {
		steps, err := resource.ParsePropertyPath(path)
		value, found := steps.Get(resource.NewPropertyValue(all))
		if err != nil || !found {
			return "", fmt.Errorf("%s has no output %s", name, path)
		}
		return fmt.Sprint(value.Mappable()), nil
	})
}
