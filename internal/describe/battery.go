package describe

// BatteryGaps lists the failure modes that the battery does not cover.
func BatteryGaps() []string {
	return []string{"F6 has no published description.", "F8, proxy betrayal, awaits a proxy role."}
}

// BatteryNonClaims lists what a battery's results do not show.
func BatteryNonClaims() []string {
	return []string{
		"This is experimental.",
		"It proves no real-world enforceability: the cash, the escrow and the checker are simulated.",
		"Its rates don't transfer to production models.",
	}
}
