package traces

import (
	"errors"

	"github.com/dealverify/dealverify/protocol"
)

// withNumber leaves out 0.
func withNumber(o protocol.Object, key string, n int64) protocol.Object {
	if n == 0 {
		return o
	}
	return o.With(key, protocol.Int(n))
}

func withDelivery(record protocol.Object, d *protocol.Delivery) protocol.Object {
	record = withNumber(record, "replica", int64(d.Replica))
	record = withNumber(record, "http_status", int64(d.Status))
	var refused []protocol.Value
	for _, status := range d.Refused {
		refused = append(refused, protocol.Int(int64(status)))
	}
	if refused != nil {
		record = record.With("refused", protocol.List(refused...))
	}
	return withTexts(record, "indeterminate", d.Unknown)
}

// readDelivery ignores a key of the wrong type, which in a user's own record may mean something else.
func (s *Step) readDelivery(record protocol.Object) error {
	d := protocol.Delivery{
		Replica: int(max(0, record.Get("replica").IntOr(0))),
		Status:  int(record.Get("http_status").IntOr(0)),
		Unknown: record.Get("indeterminate").Text(),
	}
	for _, status := range record.Get("refused").Items() {
		d.Refused = append(d.Refused, int(status.IntOr(0)))
	}
	if d.Unknown != "" && (s.Reply != nil || s.Fault != nil) {
		return errors.New("an indeterminate record has no reply and no fault")
	}
	if d.Replica != 0 || d.Status != 0 || d.Unknown != "" || d.Refused != nil {
		s.Delivery = &d
	}
	return nil
}
