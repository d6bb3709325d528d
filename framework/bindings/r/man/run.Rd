\name{run}
\alias{run}
\alias{print.thetahat_results}
\alias{summary.thetahat_results}
\title{Run an experiment}
\description{
Runs a fit, a simulation study or a power analysis with the program \command{thetahat}, which is found from the
variable \env{THETAHAT} or on the \env{PATH}. An interrupt stops the run.
}
\usage{
run(experiment, ..., data = NULL, out = NULL, jobs = NULL, plugins = NULL,
    allow_commands = FALSE)
}
\arguments{
\item{experiment}{the path of a TOML file, or a list of its keys. In a list, a method's \code{estimator} may be a
function of a data frame, with \code{estimands} beside it.}
\item{...}{changes to the experiment, such as \code{replications = 500} or \code{constants = list(mu = 2)}.}
\item{data}{a data frame or a path, in place of the experiment's data file; or a list of keys of \code{[data]}.}
\item{out}{keep the results of \file{a.toml} in \file{out/a}, or of a list in \file{out/experiment}. A later run
reuses them. By default they are removed with the value.}
\item{jobs}{the number of worker processes; by default one for each core.}
\item{plugins}{the paths of further plugins, or of folders of them.}
\item{allow_commands}{whether the experiment may run the programs that it names.}
}
\value{
A list with a data frame for each table that the run has: \code{estimates}, \code{fits}, \code{covariance},
\code{effects}, \code{performance}, \code{comparisons}, \code{failures}, \code{solutions}, \code{predictions},
\code{risk} and \code{draws}. A study's \code{estimates} and \code{fits} are read when \code{$} first asks for them.
\code{report} is the path of the page with the plots, and \code{folder} holds all the files.

A mistake is an error of class \code{thetahat_error}, with the program's message.
}
\examples{
if (nzchar(Sys.getenv("THETAHAT", Sys.which("thetahat")))) {
  print(run(list(
    replications = 100, constants = list(mu = 0),
    data = list(rows = 10, simulate = "x ~ normal(mu, 1)"),
    method = list(list(name = "trimmed", estimands = "mu",
                       estimator = function(data) list(mu = mean(data$x, trim = 0.2))))
  )))
}
}
