package cluster

var (
	mig80GB = map[string]int{"1g.10gb": 7, "1g.20gb": 4, "2g.20gb": 3, "3g.40gb": 2, "4g.40gb": 1, "7g.80gb": 1}

	// migSlices is how many slices of each profile one card gives, by the card's name in machines.csv. It is
	// kept apart from the program's own table, so that a wrong row in either fails a test.
	migSlices = map[string]map[string]int{
		"A100-40GB":    {"1g.5gb": 7, "1g.10gb": 4, "2g.10gb": 3, "3g.20gb": 2, "4g.20gb": 1, "7g.40gb": 1},
		"A100-80GB":    mig80GB,
		"H100":         mig80GB,
		"H100-Mega":    mig80GB,
		"H200":         {"1g.18gb": 7, "1g.35gb": 4, "2g.35gb": 3, "3g.71gb": 2, "4g.71gb": 1, "7g.141gb": 1},
		"B200":         {"1g.23gb": 7, "1g.45gb": 4, "2g.45gb": 3, "3g.90gb": 2, "4g.90gb": 1, "7g.180gb": 1},
		"GB200":        {"1g.23gb": 7, "1g.47gb": 4, "2g.47gb": 3, "3g.93gb": 2, "4g.93gb": 1, "7g.186gb": 1},
		"RTX-PRO-6000": {"1g.24gb": 4, "2g.48gb": 2, "4g.96gb": 1},
	}
)
