package iceberg

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	ice "github.com/apache/iceberg-go"
	icecatalog "github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/apache/iceberg-go/table"
	"github.com/apache/iceberg-go/view"

	"github.com/braid/braid/internal/warehouse"
	"github.com/braid/braid/sqlerr"
)

// restStore is a REST catalog, or one branch of Nessie.
type restStore struct {
	*connection
	catalog  *rest.Catalog
	root     *url.URL       // of the namespaces
	settings ice.Properties // what the server says about itself
}

// restLibrary closes the connections, which the library leaves to whoever made them.
type restLibrary struct {
	*rest.Catalog
	pool *http.Transport
}

func (l restLibrary) Close() error {
	l.pool.CloseIdleConnections()
	return l.Catalog.Close()
}

func (s *restStore) library() library { return restLibrary{s.catalog, s.pool} }

func isMissing(err error) bool {
	return errors.Is(err, icecatalog.ErrNoSuchTable) || errors.Is(err, icecatalog.ErrNoSuchView) || errors.Is(err, icecatalog.ErrNoSuchNamespace)
}

func (s *restStore) load(ctx context.Context, name warehouse.Name) (state, error) {
	loaded, err := s.catalog.LoadTable(ctx, identifierOf(name))
	if isMissing(err) {
		return state{}, notFound("table", name)
	} else if err != nil {
		return state{}, s.failure("load "+name.String(), err)
	}
	return state{meta: loaded.Metadata(), file: loaded.MetadataLocation()}, nil
}

// stage has the server choose the location and the ids. The library would commit at once, before there are files.
func (s *restStore) stage(ctx context.Context, name warehouse.Name, wanted shape, location string, properties ice.Properties) (table.Metadata, error) {
	exists, err := s.catalog.CheckNamespaceExists(ctx, namespaceOf(name.Namespace))
	if err == nil && !exists {
		err = ensureNamespace(ctx, s, name.Namespace)
	}
	if err != nil {
		return nil, s.failure("create "+name.String(), err)
	}
	body := map[string]any{"name": name.Name, "schema": wanted.schema, "partition-spec": &wanted.spec, "write-order": &wanted.order,
		"properties": properties, "stage-create": true}
	if location != "" {
		body["location"] = location
	}
	levels := namespaceOf(name.Namespace)
	for i, level := range levels {
		levels[i] = url.PathEscape(level)
	}
	route := s.root.JoinPath("namespaces", strings.Join(levels, s.settings.Get("namespace-separator", "%1F")), "tables")
	var staged struct{ Metadata json.RawMessage }
	if status, err := s.request(ctx, http.MethodPost, route.String(), body, &staged); status == http.StatusConflict {
		return nil, nameTaken(name)
	} else if err != nil {
		return nil, s.failure("create "+name.String(), err)
	}
	meta, err := table.ParseMetadataBytes(staged.Metadata)
	if err != nil {
		return nil, s.failure("create "+name.String(), err)
	}
	if spec := meta.PartitionSpec(); !sameFields(meta.CurrentSchema().Fields(), wanted.schema.Fields()) || spec.NumFields() != wanted.spec.NumFields() {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "the catalog %s would give %s other columns or partitions than the statement has", s.address, name)
	}
	return meta, nil
}

// creation returns the updates that make a staged table out of nothing.
func creation(meta table.Metadata) []table.Update {
	updates := []table.Update{
		table.NewAssignUUIDUpdate(meta.TableUUID()), table.NewUpgradeFormatVersionUpdate(meta.Version()),
		table.NewAddSchemaUpdate(meta.CurrentSchema()), table.NewSetCurrentSchemaUpdate(lastAdded),
		table.NewAddPartitionSpecUpdate(new(meta.PartitionSpec()), true), table.NewSetDefaultSpecUpdate(lastAdded),
		table.NewAddSortOrderUpdate(new(meta.SortOrder())), table.NewSetDefaultSortOrderUpdate(lastAdded),
		table.NewSetLocationUpdate(meta.Location()),
	}
	if properties := meta.Properties(); len(properties) > 0 {
		updates = append(updates, table.NewSetPropertiesUpdate(properties))
	}
	return updates
}

// unchanged asks for all refs to be in place, since a snapshot on any of them takes the next sequence number.
func unchanged(meta table.Metadata, ref string) []table.Requirement {
	requirements := []table.Requirement{table.AssertTableUUID(meta.TableUUID()), table.AssertCurrentSchemaID(meta.CurrentSchema().ID),
		table.AssertLastAssignedFieldID(meta.LastColumnID()), table.AssertDefaultSpecID(meta.DefaultPartitionSpec())}
	if meta.SnapshotByName(ref) == nil {
		requirements = append(requirements, table.AssertRefSnapshotID(ref, nil))
	}
	for name, known := range meta.Refs() {
		requirements = append(requirements, table.AssertRefSnapshotID(name, &known.SnapshotID))
	}
	return requirements
}

func (s *restStore) commit(ctx context.Context, name warehouse.Name, base state, ref string, updates []table.Update) error {
	if err := ctx.Err(); err != nil {
		return sqlerr.From(err)
	}
	requirements := unchanged(base.meta, ref)
	if base.fresh {
		requirements, updates = []table.Requirement{table.AssertCreate()}, append(creation(base.meta), updates...)
	}
	ctx, done := context.WithTimeout(context.WithoutCancel(ctx), commitTime)
	defer done()
	_, _, err := s.catalog.CommitTable(ctx, identifierOf(name), requirements, updates)
	switch conflict := errors.Is(err, table.ErrCommitFailed); {
	case err == nil:
		return nil
	case conflict && base.fresh:
		return nameTaken(name)
	case conflict:
		if now, err := s.load(ctx, name); err == nil && now.file != "" && now.file == base.file {
			break // nobody came first, so trying again would not help
		}
		return errConflict
	case isMissing(err):
		return notFound("table", name)
	case !isDenial(err) && !errors.Is(err, rest.ErrBadRequest) && !errors.Is(err, rest.ErrEndpointNotSupported):
		return outcomeUnknown(name, err)
	}
	return s.failure("commit to "+name.String(), err)
}

func (s *restStore) rename(ctx context.Context, from, to warehouse.Name) error {
	_, err := s.catalog.RenameTable(ctx, identifierOf(from), identifierOf(to))
	switch {
	case isMissing(err):
		return notFound("table", from)
	case errors.Is(err, icecatalog.ErrTableAlreadyExists):
		return nameTaken(to)
	}
	return s.failure("rename "+from.String(), err)
}

func (s *restStore) loadView(ctx context.Context, name warehouse.Name) (view.Metadata, error) {
	loaded, err := s.catalog.LoadView(ctx, identifierOf(name))
	if isMissing(err) || errors.Is(err, rest.ErrEndpointNotSupported) {
		return nil, notFound("view", name)
	} else if err != nil {
		return nil, s.failure("load the view "+name.String(), err)
	}
	return loaded.Metadata(), nil
}

func (s *restStore) putView(ctx context.Context, name warehouse.Name, v storedView, replace bool) error {
	_, err := s.catalog.CreateView(ctx, identifierOf(name), v.version, v.schema)
	if !errors.Is(err, icecatalog.ErrViewAlreadyExists) {
		return s.failure("create the view "+name.String(), err)
	}
	old, err := s.loadView(ctx, name)
	if !replace || errors.Is(err, warehouse.ErrNotFound) {
		return nameTaken(name)
	} else if err != nil {
		return err
	}
	v.version.VersionID, v.version.SchemaID = old.CurrentVersionID()+1, lastAdded
	_, err = s.catalog.UpdateView(ctx, identifierOf(name), []view.Requirement{view.AssertViewUUID(old.ViewUUID())},
		[]view.Update{view.NewAddSchemaUpdate(v.schema), view.NewAddViewVersionUpdate(v.version), view.NewSetCurrentVersionUpdate(lastAdded)})
	return s.failure("replace the view "+name.String(), err)
}

func (s *restStore) dropView(ctx context.Context, name warehouse.Name) error {
	err := s.catalog.DropView(ctx, identifierOf(name))
	if isMissing(err) || errors.Is(err, rest.ErrEndpointNotSupported) {
		return notFound("view", name)
	}
	return s.failure("drop the view "+name.String(), err)
}
