// Package machines reads the catalog's data files. It shares no code with the program, so that nodes
// follow from what was sent to the cloud and not from the program's plan.
package machines

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// Machine is one row of machines.csv.
type Machine struct {
	Cloud, Name, GPU string
	GPUs, CPUs       int
	MemoryGiB        float64
}

// Data is what the clouds sell.
type Data struct {
	machines []Machine
	awsZones map[string][]string // zone IDs by region
}

// Load reads machines.csv and zones.csv.
func Load(dir fs.FS) (*Data, error) {
	machines, err1 := readRows(dir, "machines.csv")
	zones, err2 := readRows(dir, "zones.csv")
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	d := &Data{awsZones: map[string][]string{}}
	for _, row := range machines {
		gpus, err1 := strconv.Atoi(row["gpus"])
		cpus, err2 := strconv.Atoi(row["vcpu"])
		memory, err3 := strconv.ParseFloat(row["memory_gib"], 64)
		if err := errors.Join(err1, err2, err3); err != nil {
			return nil, fmt.Errorf("machines.csv: %s: %w", row["machine"], err)
		}
		// The data has 0 for a count that is not known, and a node without CPUs would run nothing.
		cpus = cmp.Or(cpus, 8*max(1, gpus))
		d.machines = append(d.machines, Machine{row["cloud"], row["machine"], row["gpu"], gpus, cpus, memory})
	}
	for _, row := range zones {
		if row["cloud"] == "eks" {
			d.awsZones[row["region"]] = append(d.awsZones[row["region"]], row["zone"])
		}
	}
	return d, nil
}

func readRows(dir fs.FS, name string) ([]map[string]string, error) {
	text, err := fs.ReadFile(dir, name)
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(strings.NewReader(string(text)))
	reader.Comment = '#'
	records, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var rows []map[string]string
	for i := 1; i < len(records); i++ {
		row := map[string]string{}
		for j, column := range records[0] {
			row[column] = records[i][j]
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// Find returns a machine. One that the data lacks is taken to have 4 CPUs, 16 GiB and no GPU.
func (d *Data) Find(cloud, name string) Machine {
	for _, m := range d.machines {
		if m.Cloud == cloud && m.Name == name {
			return m
		}
	}
	return Machine{Cloud: cloud, Name: name, CPUs: 4, MemoryGiB: 16}
}

// Zone is an AWS availability zone.
type Zone struct{ ID, Name string }

var compass = strings.NewReplacer("north", "n", "south", "s", "east", "e", "west", "w", "central", "c", "-", "")

// AWSZones lists a region's zones by name: those in the data, and at least the first three. Names differ
// by account, so they are dealt in reverse: a program that takes "a" for az1 goes wrong here too.
func (d *Data) AWSZones(region string) []Zone {
	ids := slices.Clone(d.awsZones[region])
	for n := 1; n <= 3; n++ {
		ids = append(ids, fmt.Sprintf("%s-az%d", compass.Replace(region), n))
	}
	slices.Sort(ids)
	var zones []Zone
	for _, id := range slices.Backward(slices.Compact(ids)) {
		zones = append(zones, Zone{id, fmt.Sprintf("%s%c", region, 'a'+len(zones))})
	}
	return zones
}
