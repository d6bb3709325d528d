// Statements such as u[g] ~ normal(0, tau) in a model: a random effect for each level of g.
#pragma once
#include <utility>

#include "modelling/model/statements.hpp"
#include "modelling/model/targets.hpp"

namespace thetahat::model {

/// Whether the brackets left of `~` start with a column.
bool is_effect_statement(compiler::Compiler& compiler, const language::Statement& statement);

/// Defines the effects as columns, to be integrated out.
void add_effect_terms(ModelStatements& model, const language::Statement& statement);

/// Declares the effects as parameters, for a sampler. Gives them, and their prior's distributions.
std::pair<Targets, compiler::Value> declare_effects(ModelStatements& model,
                                                    const language::Statement& statement);

/// Once all statements are in: see ModelStatements::conditional.
void separate_typical_level(ModelStatements& model);

/// `nodes` with a new draw for each level in place of each effect.
Nodes with_effects_drawn(NodeSpan nodes, const std::vector<EffectTerm>& terms);

bool is_effect_column(Node node);
bool reads_effects(NodeSpan nodes);
/// The greatest parts of `nodes` that are columns of the data alone.
Nodes data_read_by(NodeSpan nodes);
/// The values of a latent class, or nothing for a continuous effect.
std::vector<double> classes_of(const distributions::Distribution& distribution);
/// The mean of a continuous effect, or else its median.
Nodes typical_values(const distributions::Distribution& distribution);

}  // namespace thetahat::model
