package learn

import "context"

// Fit is Run without showing the differences or model-checking them, which is half of its time.
func Fit(ctx context.Context, config Config) (*Report, error) {
	l, err := newLearner(ctx, config)
	if err != nil {
		return nil, err
	}
	err = l.learn()
	l.listDifferences()
	return l.Report, err
}
