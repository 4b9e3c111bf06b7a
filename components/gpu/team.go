package gpu

// Team is a group of people who share a namespace and a queue, both named for the team.
type Team struct {
	// GPUs maps a pool to the number of its cards, or of its slices, that the team is guaranteed.
	GPUs map[string]int `json:"gpus"`
	// Borrow lets the team use GPUs that are idle, until their owner wants them back.
	Borrow bool `json:"borrow"`
	// Members lists who may work in the team's namespace and no other. On EKS they are ARNs of IAM roles or users.
	// Elsewhere they are user names, which on GKE are e-mail addresses, or group:NAME.
	Members []string `json:"members"`
}
