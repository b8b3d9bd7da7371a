package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.method.check.LateResults;
import io.github.concurrencylimiter.spring.method.check.LostWork;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import io.github.concurrencylimiter.spring.method.fallback.Fallback;
import io.github.concurrencylimiter.spring.method.invocation.Limit;
import io.github.concurrencylimiter.spring.method.invocation.ReturnTypes;
import io.github.concurrencylimiter.spring.method.invocation.WebResults;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.registry.LimiterUse;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;

/** Resolves each declaration, once, into the interceptor that limits its calls. */
final class LimitedMethods {

    private final Map<Declaration, ResolvedMethod> resolved = new ConcurrentHashMap<>();

    private final ConfigurableListableBeanFactory beans;
    private final Placeholders placeholders;
    private final ReturnTypes returnTypes;

    LimitedMethods(ConfigurableListableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.placeholders = new Placeholders(beans, environment);
        this.returnTypes = new ReturnTypes(beans);
    }

    ResolvedMethod resolve(Declaration declaration) {
        // Not computeIfAbsent: resolving may create beans that make limited calls.
        ResolvedMethod limited = resolved.get(declaration);
        if (limited == null) {
            LimiterUse use = useOf(declaration);
            Fallback fallback = Fallback.of(declaration);
            MethodView view = new MethodView(declaration, use, placeholders);
            Limit limit = new Limit(
                    declaration.where(),
                    use.limiter(),
                    fallback,
                    WebResults.of(declaration, use.limiter()),
                    declaration.options().perMethod());
            limited = new ResolvedMethod(
                    view, returnTypes.callFor(declaration, limit), returnTypes.aroundCache(declaration, limit));
            LostWork.checkRejection(declaration, beans, mistakes());
            if (ReturnTypes.isBlocking(limited.call())) {
                LateResults.check(declaration, mistakes());
            } else {
                LateResults.checkSuspendingFlow(declaration, mistakes());
            }
            resolved.put(declaration, limited);
        }
        return limited;
    }

    /** For a bean known only by an abstract type, whose class may yet bring the fallback. */
    void checkLimiterAndOptions(Declaration declaration) {
        MethodView unused = new MethodView(declaration, useOf(declaration), placeholders);
    }

    LimiterUse use(String name, String usedBy) {
        return beans.getBean(LimiterCatalog.class).use(name, usedBy);
    }

    StartupMistakes mistakes() {
        return beans.getBean(StartupMistakes.class);
    }

    private LimiterUse useOf(Declaration declaration) {
        String name = placeholders.resolve(declaration.limiter(), declaration.where() + " names the limiter");
        if (name.isEmpty()) {
            throw new LimiterSetupException(
                    declaration.where() + " has a @ConcurrencyLimited that names no limiter.",
                    "Name one of concurrency-limiter.instances, as in @ConcurrencyLimited(\"orders\").");
        }
        return use(name, declaration.where());
    }
}
