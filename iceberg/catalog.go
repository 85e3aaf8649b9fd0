package iceberg

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	ice "github.com/apache/iceberg-go"
	icecatalog "github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/apache/iceberg-go/table"
	"github.com/apache/iceberg-go/view"

	"github.com/braid/braid/internal/warehouse"
	"github.com/braid/braid/sqlerr"
)

// library is what both of iceberg-go's catalogs do alike.
type library interface {
	icecatalog.Catalog
	ListViews(ctx context.Context, namespace table.Identifier) iter.Seq2[table.Identifier, error]
	Close() error
}

// store maps names to metadata.
type store interface {
	library() library
	// failure gives a SQLSTATE to an error of the library, which may be nil.
	failure(action string, err error) error

	load(ctx context.Context, name warehouse.Name) (state, error)
	// stage returns the metadata that a new table will have, and shows nobody the table. The location may be "".
	stage(ctx context.Context, name warehouse.Name, s shape, location string, properties ice.Properties) (table.Metadata, error)
	// commit applies updates in one step if the table's columns and refs, and a ref that may be missing, are as in base.
	// Otherwise it gives errConflict, or for a fresh base wraps warehouse.ErrExists.
	commit(ctx context.Context, name warehouse.Name, base state, ref string, updates []table.Update) error
	rename(ctx context.Context, from, to warehouse.Name) error

	loadView(ctx context.Context, name warehouse.Name) (view.Metadata, error)
	putView(ctx context.Context, name warehouse.Name, v storedView, replace bool) error
	dropView(ctx context.Context, name warehouse.Name) error
}

// catalogName is the name under which other programs find the tables in the embedded catalog.
const catalogName = "braid"

func namespaceOf(namespace string) table.Identifier { return strings.Split(namespace, ".") }

func identifierOf(name warehouse.Name) table.Identifier {
	return append(namespaceOf(name.Namespace), name.Name)
}

func checkName(name warehouse.Name) error {
	if icecatalog.ValidateTableIdentifier(identifierOf(name)) != nil {
		return sqlerr.New(sqlerr.InvalidParameter, "an Iceberg catalog cannot hold the name %q; choose one without slashes and control characters", name.String())
	}
	return nil
}

// catalog implements warehouse.Catalog.
type catalog struct {
	store    store
	location string  // the warehouse's, or ""
	nessie   *nessie // nil unless branches span the catalog
}

func openCatalog(ctx context.Context, config warehouse.Config) (_ warehouse.Catalog, err error) {
	c := &catalog{}
	switch {
	case config.Catalog != "":
		c.location = config.Location
		c.store, c.nessie, err = openREST(ctx, config)
	case config.Location == "" || !isLocal(config.Location):
		err = sqlerr.New(sqlerr.InvalidParameter, "the warehouse %q is not a local folder, so it needs the URL of a REST catalog", config.Location)
	default:
		if c.location, err = absolute(config.Location); err == nil {
			c.store, err = openEmbedded(c.location)
		}
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *catalog) Close() error {
	return c.store.failure("close the catalog", c.store.library().Close())
}

// at returns the store that has a branch, and the Iceberg ref to use within its tables.
func (c *catalog) at(ctx context.Context, branch string) (store, string, error) {
	if c.nessie == nil || branch == "" {
		return c.store, cmp.Or(branch, table.MainBranch), nil
	}
	s, err := c.nessie.storeAt(ctx, branch)
	return s, table.MainBranch, err
}

func (c *catalog) Namespaces(ctx context.Context) (names []string, _ error) {
	found, err := c.store.library().ListNamespaces(ctx, nil)
	for _, namespace := range found {
		names = append(names, strings.Join(namespace, "."))
	}
	return names, c.store.failure("list the namespaces", err)
}

func (c *catalog) CreateNamespace(ctx context.Context, namespace string) error {
	return ensureNamespace(ctx, c.store, namespace)
}

func ensureNamespace(ctx context.Context, s store, namespace string) error {
	err := s.library().CreateNamespace(ctx, namespaceOf(namespace), ice.Properties{})
	if errors.Is(err, icecatalog.ErrNamespaceAlreadyExists) {
		return nil
	}
	return s.failure("create the namespace "+namespace, err)
}

func (c *catalog) DropNamespace(ctx context.Context, namespace string) error {
	tables, views, err := c.List(ctx, namespace)
	if err != nil {
		return err
	}
	if held := append(tables, views...); len(held) > 0 {
		return sqlerr.New(sqlerr.DependentObjects, "cannot drop the namespace %s, which still has %s", namespace, held[0])
	}
	if err = c.store.library().DropNamespace(ctx, namespaceOf(namespace)); errors.Is(err, icecatalog.ErrNoSuchNamespace) {
		return nil
	}
	return c.store.failure("drop the namespace "+namespace, err)
}

func (c *catalog) List(ctx context.Context, namespace string) (tables, views []string, err error) {
	if tables, err = namesOf(c.store.library().ListTables(ctx, namespaceOf(namespace))); err == nil {
		views, err = namesOf(c.store.library().ListViews(ctx, namespaceOf(namespace)))
	}
	return tables, views, c.store.failure("list the namespace "+namespace, err)
}

func namesOf(identifiers iter.Seq2[table.Identifier, error]) (names []string, _ error) {
	for identifier, err := range identifiers {
		if errors.Is(err, icecatalog.ErrNoSuchNamespace) || errors.Is(err, rest.ErrEndpointNotSupported) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		names = append(names, icecatalog.ObjectNameFromIdent(identifier))
	}
	slices.Sort(names)
	return names, nil
}

func (c *catalog) Load(ctx context.Context, name warehouse.Name, branch string) (warehouse.Table, error) {
	t, err := c.load(ctx, name, branch)
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (c *catalog) load(ctx context.Context, name warehouse.Name, branch string) (t *loadedTable, err error) {
	t = &loadedTable{catalog: c, name: name, branch: branch}
	if t.store, _, err = c.at(ctx, branch); err == nil {
		t.state, err = t.store.load(ctx, name)
	}
	return t, err
}

func (c *catalog) Create(ctx context.Context, name warehouse.Name, d warehouse.Definition, replace bool) (_ warehouse.Commit, err error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	if d.Location != "" {
		if d.Location, err = absolute(d.Location); err != nil {
			return nil, err
		}
	}
	creation := &commit{name: name}
	if creation.store, creation.ref, err = c.at(ctx, d.Branch); err != nil {
		return nil, err
	}
	switch creation.base, err = creation.store.load(ctx, name); {
	case errors.Is(err, warehouse.ErrNotFound):
		err = creation.planNew(ctx, d)
	case err == nil && replace:
		err = creation.planReplacement(d)
	case err == nil:
		err = nameTaken(name)
	}
	if err == nil {
		creation.layout, err = layoutOf(creation.planned)
	}
	if err != nil {
		return nil, err
	}
	return creation, nil
}

func (c *commit) planNew(ctx context.Context, d warehouse.Definition) error {
	version, err := formatVersionOf(d.Properties, nil)
	if err != nil {
		return err
	}
	s, err := shapeOf(d, version, nil)
	if err != nil {
		return err
	}
	properties := ice.Properties{}
	maps.Copy(properties, d.Properties)
	properties[table.PropertyFormatVersion] = strconv.Itoa(version)
	c.planned, err = c.store.stage(ctx, c.name, s, d.Location, properties)
	c.base = state{meta: c.planned, fresh: true}
	return err
}

// planReplacement keeps the table and its history, and gives it a new shape and a snapshot with only the new files.
func (c *commit) planReplacement(d warehouse.Definition) error {
	old := c.base.meta
	if d.Location != "" && reachable(d.Location) != reachable(strings.TrimRight(old.Location(), "/")) {
		return sqlerr.New(sqlerr.InvalidParameter, "%s is at %s, and stays there when it is replaced; drop it to use another location", c.name, old.Location())
	}
	version, err := formatVersionOf(d.Properties, old)
	if err != nil {
		return err
	}
	s, err := shapeOf(d, version, old)
	if err != nil {
		return err
	}
	if version > old.Version() {
		c.reshape = append(c.reshape, table.NewUpgradeFormatVersionUpdate(version))
	}
	if s.schema.ID != old.CurrentSchema().ID {
		for other, ref := range old.Refs() {
			if other != c.ref && ref.SnapshotRefType == table.BranchRef {
				return sqlerr.New(sqlerr.DependentObjects, "cannot give %s other columns, which its branch %q would get too; keep the columns, or drop that branch", c.name, other)
			}
		}
		c.reshape = append(c.reshape, table.NewAddSchemaUpdate(s.schema), table.NewSetCurrentSchemaUpdate(lastAdded))
	}
	if old.PartitionSpecByID(s.spec.ID()) == nil {
		c.reshape = append(c.reshape, table.NewAddPartitionSpecUpdate(&s.spec, false), table.NewSetDefaultSpecUpdate(lastAdded))
	} else {
		c.reshape = append(c.reshape, table.NewSetDefaultSpecUpdate(s.spec.ID()))
	}
	c.reshape = append(c.reshape, table.NewAddSortOrderUpdate(&s.order), table.NewSetDefaultSortOrderUpdate(lastAdded))
	properties := maps.Clone(d.Properties)
	if delete(properties, table.PropertyFormatVersion); len(properties) > 0 {
		c.reshape = append(c.reshape, table.NewSetPropertiesUpdate(properties))
	}
	c.replace = true
	if c.planned, err = table.UpdateTableMetadata(old, c.reshape, ""); err != nil {
		return coded(sqlerr.InvalidParameter, "replace "+c.name.String(), err)
	}
	return c.check(old)
}

// lastAdded stands for the id of what an earlier update of the same commit added.
const lastAdded = -1

func (c *catalog) Drop(ctx context.Context, name warehouse.Name) error {
	// A table whose metadata cannot be read is still dropped, and its files stay.
	last, unreadable := c.store.load(ctx, name)
	if err := c.store.library().DropTable(ctx, identifierOf(name)); errors.Is(err, icecatalog.ErrNoSuchTable) || errors.Is(unreadable, warehouse.ErrNotFound) {
		return notFound("table", name)
	} else if err != nil {
		return c.store.failure("drop "+name.String(), err)
	}
	if unreadable == nil && c.nessie == nil && c.location != "" && isBelow(c.location, last.meta.Location()) && collectsGarbage(last.meta) {
		purge(context.WithoutCancel(ctx), last)
	}
	return nil
}

func (c *catalog) Rename(ctx context.Context, from, to warehouse.Name) error {
	if err := checkName(to); err != nil {
		return err
	}
	if err := ensureNamespace(ctx, c.store, to.Namespace); err != nil {
		return err
	}
	return c.store.rename(ctx, from, to)
}
