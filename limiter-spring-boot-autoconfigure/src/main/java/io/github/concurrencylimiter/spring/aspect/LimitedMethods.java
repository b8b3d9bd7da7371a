package io.github.concurrencylimiter.spring.aspect;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.registry.LimitedMethodIndex.LimitedMethod;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;

/** Resolves each declaration, once, into the interceptor that limits its calls. */
final class LimitedMethods {

    private final Map<Declaration, LimitedCall> resolved = new ConcurrentHashMap<>();
    private final Set<LimitedMethod> index = ConcurrentHashMap.newKeySet();
    private final ConfigurableListableBeanFactory beans;
    private final Placeholders placeholders;
    private final ReturnTypes returnTypes;

    LimitedMethods(ConfigurableListableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.placeholders = new Placeholders(beans, environment);
        this.returnTypes = new ReturnTypes(beans);
    }

    LimitedCall resolve(Declaration declaration) {
        // Not computeIfAbsent: resolving may create beans that make limited calls.
        LimitedCall limited = resolved.get(declaration);
        if (limited == null) {
            ConcurrencyLimiter limiter = limiterOf(declaration);
            Fallback fallback = fallbackOf(declaration);
            Limit limit = new Limit(
                    declaration.where(), limiter, new MethodView(declaration, limiter, placeholders), fallback);
            limited = returnTypes.callFor(declaration, limit);
            resolved.put(declaration, limited);
            boolean blocking = returnTypes.isBlocking(declaration);
            if (blocking) {
                LateResults.check(declaration, warnings());
            } else {
                LateResults.checkSuspendingFlow(declaration, warnings());
            }
            index.add(new LimitedMethod(
                    declaration.where(),
                    declaration.beanClass(),
                    limiter,
                    limit.view().hasKey(),
                    fallback != null,
                    blocking));
        }
        return limited;
    }

    List<LimitedMethod> index() {
        return index.stream()
                .sorted(Comparator.comparing(LimitedMethod::description))
                .toList();
    }

    /** For a bean known only by an abstract type, whose class may yet bring the fallback. */
    void checkLimiterAndOptions(Declaration declaration) {
        ConcurrencyLimiter limiter = limiterOf(declaration);
        boolean hasKey = new MethodView(declaration, limiter, placeholders).hasKey();
        index.add(new LimitedMethod(
                declaration.where(),
                declaration.beanClass(),
                limiter,
                hasKey,
                !declaration.fallback().isEmpty(),
                returnTypes.isBlocking(declaration)));
    }

    ConcurrencyLimiter limiterNamed(String name, String usedBy) {
        return beans.getBean(LimiterCatalog.class).requireForMethod(name, usedBy);
    }

    StartupMistakes warnings() {
        return beans.getBean(StartupMistakes.class);
    }

    private @Nullable Fallback fallbackOf(Declaration declaration) {
        if (declaration.fallback().isEmpty()) {
            return null;
        }
        FallbackMatch match = new FallbackSearch(declaration).find();
        new FallbackChecks(match, warnings()).run();
        return new Fallback(match);
    }

    private ConcurrencyLimiter limiterOf(Declaration declaration) {
        String name = placeholders.resolve(declaration.limiter(), declaration.where() + " names the limiter");
        if (name.isEmpty()) {
            throw new LimiterSetupException(
                    declaration.where() + " has a @ConcurrencyLimited that names no limiter.",
                    "Name one of concurrency-limiter.instances, as in @ConcurrencyLimited(\"orders\").");
        }
        return limiterNamed(name, declaration.where());
    }
}
