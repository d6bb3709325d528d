\name{predict.thetahat_fit}
\alias{predict.thetahat_fit}
\title{Predict new rows}
\description{
Fits the model again, and gives its predictions for the rows of a data frame.
}
\usage{
\method{predict}{thetahat_fit}(object, newdata, type = c("response", "table"), target = NULL, ...)
}
\arguments{
\item{object}{from \code{\link{fit}}.}
\item{newdata}{a data frame; by default the one that was fitted.}
\item{type}{\code{"table"} gives a data frame, with errors and intervals.}
\item{target}{the column to predict. It is needed only if the model gives several a distribution.}
\item{...}{not used.}
}
\value{
For \code{"response"}, each row's mean. For a factor of two levels that is the probability of the second, and for
one of more it is a matrix with a column for each level.
}
\examples{
if (nzchar(Sys.getenv("THETAHAT", Sys.which("thetahat")))) {
  line <- fit("dist ~ normal(a + b*speed, s)", cars, parameters = c("a", "b", "s"))
  print(predict(line, data.frame(speed = c(10, 20))))
}
}
