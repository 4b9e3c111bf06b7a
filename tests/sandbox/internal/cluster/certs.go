package cluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientapi "k8s.io/client-go/tools/clientcmd/api"
)

// maxClusters is how many clusters one run can start, each on a loopback address of its own.
const maxClusters = 100

// Credentials are shared by all the API servers of a run.
type Credentials struct {
	// Certificate is self-signed, in PEM form.
	Certificate []byte
	// Token belongs to an administrator.
	Token string

	certFile, keyFile, tokenFile string
}

// NewCredentials makes a key, a certificate and a token, and writes them under dir.
func NewCredentials(dir string) (*Credentials, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "sandbox"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
		IsCA: true, BasicConstraintsValid: true,
		KeyUsage:    x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	for number := 1; number <= maxClusters; number++ {
		template.IPAddresses = append(template.IPAddresses, address(number))
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	keyBytes, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return nil, err
	}
	c := &Credentials{
		Certificate: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		Token:       rand.Text(),
		certFile:    filepath.Join(dir, "tls.crt"),
		keyFile:     filepath.Join(dir, "tls.key"),
		tokenFile:   filepath.Join(dir, "tokens.csv"),
	}
	return c, errors.Join(
		os.WriteFile(c.certFile, c.Certificate, 0o600),
		os.WriteFile(c.keyFile, pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: keyBytes}), 0o600),
		os.WriteFile(c.tokenFile, []byte(c.Token+",admin,admin,system:masters\n"), 0o600),
	)
}

// Kubeconfig returns a kubeconfig whose one context, "sandbox", reaches host as user.
func (c *Credentials) Kubeconfig(host string, user *clientapi.AuthInfo) ([]byte, error) {
	const name = "sandbox"
	return clientcmd.Write(clientapi.Config{
		Clusters:       map[string]*clientapi.Cluster{name: {Server: "https://" + host, CertificateAuthorityData: c.Certificate}},
		AuthInfos:      map[string]*clientapi.AuthInfo{name: user},
		Contexts:       map[string]*clientapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	})
}

func address(number int) net.IP { return net.IPv4(127, 0, 1, byte(number)) }
