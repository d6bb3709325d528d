# Lets an R function be a thetahat method: source this file, whose path is in the environment
# variable THETAHAT_R, and pass the function to `serve`. It needs the package jsonlite.
#
# The function gets a data frame and, if it names them, `values`, `null` and `level`. It returns a
# named list or vector: for each estimand a number, or its estimate, se, lower, upper, df and p_value.

# The helper has an environment of its own, so that no name in a script can hide one that it uses.
serve <- local(envir = new.env(parent = baseenv()), {
  sys.source(file.path(dirname(Sys.getenv("THETAHAT_R")), "answers.R"), environment())
  sys.source(file.path(dirname(Sys.getenv("THETAHAT_R")), "serve.R"), environment())
  serve
})
