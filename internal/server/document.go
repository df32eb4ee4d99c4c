package server

import (
	"cmp"
	"encoding/json"
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

const schemaPrefix = "#/components/schemas/"

func init() {
	huma.NewError = requestProblem
	huma.DefaultArrayNullable = false
}

func apiConfig(version string) huma.Config {
	format := huma.Format{Marshal: encodeJSON, Unmarshal: decodeJSON}
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{Title: "Inquest", Version: version},
			Components: &huma.Components{
				Schemas: huma.NewMapRegistry(schemaPrefix, schemaName),
				SecuritySchemes: map[string]*huma.SecurityScheme{
					"cookie": {Type: "apiKey", In: "cookie", Name: cookieName},
					"token":  {Type: "http", Scheme: "bearer"},
				},
			},
		},
		Formats:                      map[string]huma.Format{"application/json": format, "json": format},
		RejectUnknownQueryParameters: true,
	}
}

var qualifiedName = regexp.MustCompile(`(?:[\w.-]+/)*(\w+)\.(\w+)`)

// schemaName puts another package's name before that of its type, unless it starts with it: so
// event.Summary is EventSummary. Huma panics if two types still get one name.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Name() == "" {
		return capital(huma.DefaultSchemaNamer(t, hint))
	}
	name := qualifiedName.ReplaceAllStringFunc(t.String(), func(qualified string) string {
		parts := qualifiedName.FindStringSubmatch(qualified)
		if parts[1] == "server" || strings.HasPrefix(strings.ToLower(parts[2]), parts[1]) {
			return capital(parts[2])
		}
		return capital(parts[1]) + capital(parts[2])
	})
	return strings.NewReplacer("[]", "List", "[", "", "]", "", "*", "", ",", "").Replace(name)
}

func capital(word string) string {
	first := min(len(word), 1)
	return strings.ToUpper(word[:first]) + word[first:]
}

// OpenAPI returns the document that describes the API.
func OpenAPI(version string) ([]byte, error) {
	document := New(Config{Version: version}).api.OpenAPI()
	schemas := document.Components.Schemas
	for name, schema := range schemas.Map() {
		if t := schemas.TypeFromRef(schemaPrefix + name); t != nil {
			narrowFields(schema, t)
			allowNull(schema, t)
		}
	}
	return json.MarshalIndent(document, "", "  ")
}

// allowNull says that a pointer to a struct may be null, which huma cannot.
func allowNull(schema *huma.Schema, t reflect.Type) {
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		name = cmp.Or(name, field.Name)
		if property := schema.Properties[name]; property != nil && property.Ref != "" && field.Type.Kind() == reflect.Pointer && !strings.Contains(options, "omit") {
			schema.Properties[name] = &huma.Schema{Description: property.Description, OneOf: []*huma.Schema{{Ref: property.Ref}, {Type: "null"}}}
		}
	}
}

func (s *Server) addDocumentRoute() {
	document := sync.OnceValues(func() ([]byte, error) { return OpenAPI(s.config.Version) })
	s.handle(Public, "GET "+Prefix+"/openapi.json", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, err := document()
		if err != nil {
			s.writeProblem(w, r, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(text) // The client has gone.
	}))
}
