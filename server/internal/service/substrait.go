package service

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"

	"github.com/braid/braid/internal/engine"
	"github.com/braid/braid/sqlerr"
)

// acceptsSubstrait is what GetSqlInfo says of statementOfPlan.
const acceptsSubstrait = false

// statementOfPlan is the one way in for a Substrait plan. Every call below treats its result as it treats SQL.
func statementOfPlan(flightsql.SubstraitPlan) (engine.Statement, error) {
	return engine.Statement{}, sqlerr.Unsupported("a Substrait plan")
}

// GetFlightInfoSubstraitPlan gives a ticket for a plan's result.
func (s *Service) GetFlightInfoSubstraitPlan(call context.Context, cmd flightsql.StatementSubstraitPlan, d *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return s.offer(call, d, func(j *job) (*engine.Result, error) {
		stmt, err := statementOfPlan(cmd.GetPlan())
		if err != nil {
			return nil, err
		}
		return j.run(stmt, nil)
	})
}

// CreatePreparedSubstraitPlan prepares a plan.
func (s *Service) CreatePreparedSubstraitPlan(call context.Context, request flightsql.ActionCreatePreparedSubstraitPlanRequest) (none flightsql.ActionCreatePreparedStatementResult, err error) {
	stmt, err := statementOfPlan(request.GetPlan())
	if err != nil {
		return none, err
	}
	p, err := prepare(call, stmt)
	if err != nil {
		return none, err
	}
	return s.keep(call, p)
}
