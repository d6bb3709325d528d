\name{fit}
\alias{fit}
\alias{coef.thetahat_fit}
\alias{confint.thetahat_fit}
\alias{logLik.thetahat_fit}
\alias{nobs.thetahat_fit}
\alias{vcov.thetahat_fit}
\title{Fit a model to a data frame}
\description{
Gives estimates, standard errors and intervals for a model that says how each row arose.
}
\usage{
fit(model, data, ..., out = NULL, jobs = NULL, plugins = NULL)

\method{confint}{thetahat_fit}(object, parm, level = NULL, ...)
}
\arguments{
\item{model}{text, such as \code{"y ~ normal(a + b*x, s)"}; or \code{NULL} for an estimator that takes no model.}
\item{data}{a data frame, or the path of a data file.}
\item{...}{for \code{fit}, any key of a method, such as \code{parameters}, \code{estimator}, \code{derive} or
\code{prior}; \code{cluster} and \code{levels} of the data; and \code{title}, \code{seed}, \code{level},
\code{timeout}, \code{constants} and \code{null}.}
\item{out, jobs, plugins}{as for \code{\link{run}}.}
\item{object}{a fit.}
\item{parm}{the names or places of estimands; by default the parameters.}
\item{level}{by default the fit's own. For another, the model is fitted again.}
}
\value{
Results as from \code{\link{run}}, with \code{status} and \code{log_likelihood}. The estimates stand only if
\code{status} is \code{"ok"} or \code{"boundary"}; any other also gives a warning.

\code{coef}, \code{vcov} and \code{confint} are of the parameters, and \code{estimates} also has what
\code{derive} adds. \code{logLik}, \code{AIC}, \code{BIC}, \code{nobs}, \code{summary} and
\code{\link[=predict.thetahat_fit]{predict}} work as usual.
}
\examples{
if (nzchar(Sys.getenv("THETAHAT", Sys.which("thetahat")))) {
  breaks <- fit("breaks ~ poisson(exp(linear(b, wool, tension)))", warpbreaks, parameters = "b")
  print(confint(breaks))
}
}
