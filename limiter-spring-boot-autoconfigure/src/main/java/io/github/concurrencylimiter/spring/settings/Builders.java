package io.github.concurrencylimiter.spring.settings;

import static org.springframework.boot.context.properties.bind.DataObjectPropertyName.toDashedForm;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.LimiterSettings;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Executor;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Instance;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Scope;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Hands our settings to the core's builders, which alone know their ranges and what excludes what. */
public final class Builders {

    private static final Pattern WORD = Pattern.compile("\\b[a-z]\\w*");

    private Builders() {}

    /** A builder with all but the share's function and the store, which need beans. */
    public static ConcurrencyLimiter.Builder limiter(String name, Instance instance) {
        ConcurrencyLimiter.Builder builder = ConcurrencyLimiter.builder(name);
        Optional.ofNullable(instance.maxConcurrent()).ifPresent(builder::maxConcurrent);
        Optional.ofNullable(instance.queueSize()).ifPresent(builder::queueSize);
        Optional.ofNullable(instance.queueTimeout()).ifPresent(builder::queueTimeout);
        Optional.ofNullable(instance.queueOrder()).ifPresent(builder::queueOrder);
        Optional.ofNullable(instance.maxConcurrentPerKey()).ifPresent(builder::maxConcurrentPerKey);
        Optional.ofNullable(instance.queueSizePerKey()).ifPresent(builder::queueSizePerKey);
        Optional.ofNullable(instance.adaptive()).ifPresent(builder::adaptive);
        Optional.ofNullable(instance.minConcurrent()).ifPresent(builder::minConcurrent);
        Optional.ofNullable(instance.reservedForHigh()).ifPresent(permits -> builder.reserve(Priority.HIGH, permits));
        Optional.ofNullable(instance.reservedForNormal())
                .ifPresent(permits -> builder.reserve(Priority.NORMAL, permits));
        Optional.ofNullable(instance.observeOnly()).ifPresent(builder::observeOnly);
        Optional.ofNullable(instance.trackHolders()).ifPresent(builder::trackHolders);
        Optional.ofNullable(instance.warnIfHeldFor()).ifPresent(builder::warnIfHeldFor);
        return builder;
    }

    /** A builder with all but the threads and the decorator. */
    public static LimitedExecutor.Builder executor(String name, Executor executor) {
        LimitedExecutor.Builder builder = LimitedExecutor.builder(name)
                .queueSize(executor.queueSize())
                .saturationPolicy(executor.saturationPolicy());
        Optional.ofNullable(executor.maxConcurrent()).ifPresent(builder::maxConcurrent);
        Optional.ofNullable(executor.blockTimeout()).ifPresent(builder::blockTimeout);
        Optional.ofNullable(executor.trackHolders()).ifPresent(builder::trackHolders);
        Optional.ofNullable(executor.warnIfHeldFor()).ifPresent(builder::warnIfHeldFor);
        return builder;
    }

    /** What an {@link Instance} or an {@link Executor} would start with. It throws what its builder does. */
    public static LimiterSettings settingsOf(Record entry) {
        if (!(entry instanceof Instance instance)) {
            return executor("unnamed", (Executor) entry).settings();
        }
        LimiterSettings settings = limiter("unnamed", instance).settings();
        return instance.scope() == Scope.CLUSTER ? settings.asShared() : settings;
    }

    /** A refusal in the words of the YAML. The function is given each word, and may say more of a setting. */
    public static String reword(IllegalArgumentException refusal, UnaryOperator<String> describe) {
        String problem = String.valueOf(refusal.getMessage())
                .replaceFirst("^Limiter '.*': ", "")
                .replace("permitStore is set", "scope is cluster")
                .replace("reserve(HIGH)", "reservedForHigh")
                .replace("reserve(NORMAL)", "reservedForNormal");
        return WORD.matcher(problem)
                .replaceAll(word -> Matcher.quoteReplacement(describe.apply(toDashedForm(word.group()))));
    }
}
