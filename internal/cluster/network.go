package cluster

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/netip"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/syntax"
)

// DefaultNetwork is the range of a VPC whose stack names none.
const DefaultNetwork = "10.0.0.0/16"

// Network is the range of a VPC that gpukube makes. It is zero where the user brings their own.
type Network struct{ netip.Prefix }

// Part is the index-th of the 2^bits equal ranges that the network splits into.
func (n Network) Part(bits, index int) Network {
	size := n.Bits() + bits
	address := n.Addr().As4()
	binary.BigEndian.PutUint32(address[:], binary.BigEndian.Uint32(address[:])+uint32(index)<<(32-size))
	return Network{netip.PrefixFrom(netip.AddrFrom4(address), size)}
}

func network(l *problem.List, spec Spec, widest int, ownKey string, own bool) Network {
	const narrowest = 20
	if own {
		if spec.NetworkCIDR != "" {
			l.Errorf("networkCidr", "%s is the range of a VPC that gpukube makes, but %s gives your own; remove one of the two", spec.NetworkCIDR, ownKey)
		}
		return Network{}
	}
	prefix, ok := syntax.CIDR(l, "networkCidr", cmp.Or(spec.NetworkCIDR, DefaultNetwork))
	switch {
	case !ok:
	case prefix.Bits() < widest || prefix.Bits() > narrowest:
		l.Errorf("networkCidr", "%s is a /%d; use a /%d to /%d, such as %s", prefix, prefix.Bits(), widest, narrowest, DefaultNetwork)
	case !prefix.Addr().IsPrivate():
		l.Errorf("networkCidr", "%s is not a private range; use one within 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16", prefix)
	default:
		return Network{prefix}
	}
	return Network{netip.MustParsePrefix(DefaultNetwork)}
}

func checkAccess(l *problem.List, spec Spec, platform catalog.Platform) {
	for i, text := range spec.AllowedCIDRs {
		path := fmt.Sprintf("allowedCidrs[%d]", i)
		switch prefix, ok := syntax.CIDR(l, path, text); {
		case !ok:
		case spec.PrivateEndpoint && !prefix.Addr().IsPrivate() && !sharedRange.Contains(prefix.Addr()):
			l.Errorf(path, "%s is a public range, which cannot reach a private endpoint; list private ranges, or remove privateEndpoint", text)
		case !spec.PrivateEndpoint && prefix.Addr().IsPrivate() && platform.Name == gpu.EKS:
			l.Errorf(path, "%s is a private range, which EKS refuses for a public endpoint; list your public address, or set privateEndpoint", text)
		}
	}
	switch {
	case spec.PrivateEndpoint:
		l.Notef("privateEndpoint", "pulumi and kubectl must run inside the VPC, or on a network that is joined to it")
	case len(spec.AllowedCIDRs) == 0:
		l.Notef("allowedCidrs", "is not set, so anyone with credentials can reach the API server from any address")
	}
}

// sharedRange is carrier-grade NAT space, which VPNs use as if it were private.
var sharedRange = netip.MustParsePrefix("100.64.0.0/10")
