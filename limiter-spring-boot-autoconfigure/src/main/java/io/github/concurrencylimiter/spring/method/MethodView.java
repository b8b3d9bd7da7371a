package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.expression.CheckedExpression;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import io.github.concurrencylimiter.spring.registry.LimiterUse;
import io.github.concurrencylimiter.spring.settings.SettingText;
import java.time.Duration;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;

/**
 * The view of a limiter through which one method is called. What is the same for every call is applied once, at start-up.
 * An option is checked by asking the limiter for it, so the limiter alone knows what it can honour.
 */
final class MethodView {

    /** What calls whose key is null share, with the requests that lack their route's key. */
    private static final String NO_KEY = "";

    private final Limiter fixed;
    private final @Nullable CheckedExpression key;
    private final @Nullable Weight varyingWeight;

    MethodView(Declaration declaration, LimiterUse use, Placeholders placeholders) {
        ConcurrencyLimiter limiter = use.limiter();

        Limiter view = use.withPriority(declaration.options().priority())
                .withMaxWait("maxWait", maxWaitOf(declaration, placeholders))
                .withOrigin(declaration.holderName())
                .view();
        if (declaration.options().perMethod()) {
            view = view.forKey(declaration.fullName());
        }
        Weight weight = weightOf(declaration, placeholders);
        fixed = weight != null && weight.isConstant() ? view.withWeight(weight.constant()) : view;
        varyingWeight = weight != null && !weight.isConstant() ? weight : null;
        key = keyOf(declaration, limiter, placeholders);
    }

    /** The view of every call, or null if it depends on a call's arguments. */
    @Nullable
    Limiter constant() {
        return key == null && varyingWeight == null ? fixed : null;
    }

    /** Throws if the call's key or weight cannot be worked out. It has then taken nothing. */
    Limiter forCall(MethodInvocation invocation) {
        Limiter view = varyingWeight == null ? fixed : fixed.withWeight(varyingWeight.of(invocation.getArguments()));
        if (key == null) {
            return view;
        }
        Object value = key.evaluate(invocation.getArguments());
        return view.forKey(value == null ? NO_KEY : value);
    }

    private static @Nullable Duration maxWaitOf(Declaration declaration, Placeholders placeholders) {
        String text = SettingText.clean(
                placeholders.resolve(declaration.options().maxWait(), declaration.where() + " has the maxWait"));
        if (text.isEmpty()) {
            return null;
        }
        String subject = "The maxWait of " + declaration.where();
        String remedy = "Write a duration such as 200ms, or 0 for no wait. Remove it to wait for the queue-timeout.";
        Duration maxWait;
        try {
            maxWait = (Duration) SettingText.parse(text, TypeDescriptor.valueOf(Duration.class));
        } catch (IllegalArgumentException mismatch) {
            throw new LimiterSetupException(subject + " " + mismatch.getMessage() + ".", remedy);
        }
        // Elsewhere -1 often means "for ever", and the limiter would take it for "never".
        if (maxWait.isNegative()) {
            throw new LimiterSetupException(
                    subject + " must be 0 or more, but is " + SettingText.quote(text) + ".", remedy);
        }
        return maxWait;
    }

    private static @Nullable Weight weightOf(Declaration declaration, Placeholders placeholders) {
        String text = SettingText.clean(
                placeholders.resolve(declaration.options().weight(), declaration.where() + " has the weight"));
        if (text.isEmpty()) {
            return null;
        }
        return new Weight(ArgumentExpressions.weight(text, declaration, placeholders.beans()));
    }

    private static @Nullable CheckedExpression keyOf(
            Declaration declaration, ConcurrencyLimiter limiter, Placeholders placeholders) {
        if (declaration.options().key().isEmpty()) {
            return null;
        }
        CheckedExpression key = ArgumentExpressions.key(declaration, placeholders.beans());
        if (!limiter.settings().takesKeys()) {
            throw new LimiterSetupException(
                    declaration.where() + " has a key, but the limiter '" + limiter.name() + "' has no share per key.",
                    "Set concurrency-limiter.instances." + limiter.name()
                            + ".max-concurrent-per-key, or its queue-order to round-robin. Or remove the key.");
        }
        return key;
    }
}
