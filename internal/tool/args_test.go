package tool

import (
	"testing"

	"jumpseat/internal/api"
)

func FuzzArgumentsAreTakenOrExplained(f *testing.F) {
	for _, seed := range []string{``, `null`, `[]`, `{"steps":"[\"{}\"]"}`, `{"steps":[{"do":"fill","value":[]}]}`, `{"page":1e99}`, `{"timeout":"NaN"}`, `{"url":{}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		for _, tool := range Table {
			b, err := tool.bind(raw)
			if (err != nil && !api.Is(err, api.Invalid)) || (err == nil && !(b.timeout >= 0 && b.timeout <= maxTimeout)) {
				t.Errorf("%s: %+v, %v", tool.Name, b, err)
			}
		}
	})
}
