# The values that portrait_test.cpp quotes. Run it in configs/data.
library(survival)
options(digits = 9)
show <- function(name, values) cat(name, format(values), "\n")

miles <- read.csv("river_lengths.csv")$miles
meanlog <- mean(log(miles))
sdlog <- sqrt(mean((log(miles) - meanlog)^2))
show("histogram", hist(miles, seq(100, 3800, 100), right = FALSE, plot = FALSE)$density[1:4])
show("density", dlnorm(c(100, 470, 3800), meanlog, sdlog))
show("quantiles", qlnorm(ppoints(141)[c(1, 141)], meanlog, sdlog))

fans <- read.csv("generator_fans.csv")
km <- summary(survfit(Surv(hours, failed) ~ 1, fans))
show("times", km$time)
show("survival", km$surv)
weibull <- survreg(Surv(hours, failed) ~ 1, fans)
middles <- 1 - (km$surv + c(1, head(km$surv, -1))) / 2
show("censored quantiles", qweibull(middles, 1 / weibull$scale, exp(coef(weibull))))

diabetes <- read.csv("diabetes.csv")
profile <- function(b) logLik(glm(high_risk ~ offset(b * bmi), binomial, diabetes))
logistic <- glm(high_risk ~ bmi, binomial, diabetes)
show("profile", sapply(c(0.18, 0.22, 0.3, 0.33), profile) - logLik(logistic))
show("curve", predict(logistic, data.frame(bmi = range(diabetes$bmi)), type = "response"))
line <- lm(progression ~ bmi, diabetes)
s <- sqrt(mean(resid(line)^2))
show("band", predict(line, data.frame(bmi = 18)) + c(-1, 0, 1) * qnorm(0.975) * s)
show("residuals", range(resid(line)) / s)
show("Wilson", prop.test(6, 60, correct = FALSE)$conf.int)

waiting <- read.csv("old_faithful.csv")$waiting
show("kernel", sapply(c(40, 70), function(x) mean(dnorm(x, waiting, 3))))
