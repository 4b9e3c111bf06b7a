package catalog

import (
	"math"
	"strconv"
	"sync"

	"github.com/gpukube/gpukube/components/gpu"
)

// USD is an amount that may be unknown. Unknown is NaN, so that no sum with an unknown part looks known.
type USD float64

// Unknown is the price of whatever the catalog has no row for.
func Unknown() USD { return USD(math.NaN()) }

// Known reports whether there is an amount.
func (u USD) Known() bool { return !math.IsNaN(float64(u)) }

// MarshalJSON writes an unknown amount as null, and a known one without the noise of binary fractions.
func (u USD) MarshalJSON() ([]byte, error) {
	if !u.Known() {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, math.Round(float64(u)*1e4)/1e4, 'f', -1, 64), nil
}

// Cents rounds to whole cents.
func (u USD) Cents() USD { return USD(math.Round(float64(u)*100) / 100) }

func (u USD) String() string {
	if !u.Known() {
		return "unknown"
	}
	return "$" + strconv.FormatFloat(float64(u), 'f', 2, 64)
}

// Hourly fees that are the same in every region.
const (
	ControlPlane         USD = 0.10
	ExtendedControlPlane USD = 0.60
	PublicAddress        USD = 0.005
	CloudNATPerNode      USD = 0.0014
	// CloudNATNodeCap is the number of nodes above which Cloud NAT costs CloudNATFlat.
	CloudNATNodeCap     = 32
	CloudNATFlat    USD = 0.044
)

type item struct {
	vendor       gpu.Platform
	region, name string
}

type hourly struct{ onDemand, spot USD }

var prices = sync.OnceValue(func() map[item]hourly {
	all := map[item]hourly{}
	for _, r := range rows("prices.csv") {
		all[item{gpu.Platform(r[0]), r[1], r[2]}] = hourly{amount(r[3]), amount(r[4])}
	}
	return all
})

var fees = sync.OnceValue(func() map[item]USD {
	all := map[item]USD{}
	for _, r := range rows("fees.csv") {
		all[item{gpu.Platform(r[0]), r[1], r[2]}] = amount(r[3])
	}
	return all
})

func amount(text string) USD {
	if text == "" {
		return Unknown()
	}
	return USD(must(strconv.ParseFloat(text, 64)))
}

// Hourly is the price of one node, without its disk. An N1 node is its machine plus its GPUs.
func (p Platform) Hourly(region string, m Machine, spot bool) USD {
	price := func(name string) USD {
		row, ok := prices()[item{p.Vendor, region, name}]
		switch {
		case !ok:
			return Unknown()
		case spot:
			return row.spot
		}
		return row.onDemand
	}
	n1 := n1Name.FindStringSubmatch(m.Name)
	if n1 == nil {
		return price(m.Name)
	}
	// N1 is billed by the vCPU and the GiB, so one size of each kind prices the rest.
	total := price("n1-"+n1[1]+"-4") * USD(m.VCPUs) / 4
	if m.GPUs > 0 {
		total += price(string(m.GPU)) * USD(m.GPUs)
	}
	return total
}

// NATGateway is the item whose Fee is an AWS NAT gateway's hourly price.
const NATGateway = "nat-gateway"

// Fee is a regional price: of a disk type by the GB and month, or of NATGateway by the hour.
func (p Platform) Fee(region, name string) USD {
	if fee, ok := fees()[item{p.Vendor, region, name}]; ok {
		return fee
	}
	return Unknown()
}
