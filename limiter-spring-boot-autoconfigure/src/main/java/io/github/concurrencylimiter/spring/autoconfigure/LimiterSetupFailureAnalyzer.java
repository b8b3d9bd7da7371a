package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Shows a mistake and its remedy in place of a stack trace. It goes first, as Boot's analyzers know its causes. */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class LimiterSetupFailureAnalyzer extends AbstractFailureAnalyzer<LimiterSetupException> {

    @Override
    protected FailureAnalysis analyze(Throwable rootFailure, LimiterSetupException mistake) {
        return new FailureAnalysis(mistake.description(), mistake.action(), mistake);
    }
}
