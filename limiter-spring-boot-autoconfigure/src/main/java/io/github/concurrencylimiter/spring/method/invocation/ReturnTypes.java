package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.OptionalClass;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import io.github.concurrencylimiter.spring.method.invocation.BlockingMethod.Ending;
import io.github.concurrencylimiter.spring.method.propagation.ContextPropagation;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.annotation.AnnotationCacheOperationSource;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.function.SingletonSupplier;

/** Chooses, from what a method returns, how it waits and how long it holds its permit. */
public final class ReturnTypes {

    public static final String KOTLIN_FLOW = "kotlinx.coroutines.flow.Flow";
    private static final String KOTLIN_DEFERRED = "kotlinx.coroutines.Deferred";
    private static final Set<String> COROUTINE_TYPES = Set.of(KOTLIN_FLOW, KOTLIN_DEFERRED);

    private final ConfigurableListableBeanFactory beans;
    private final Supplier<TaskDecorator> propagation;

    public ReturnTypes(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        this.propagation = SingletonSupplier.of(() -> ContextPropagation.of(beans))::obtain;
    }

    public LimitedCall callFor(Declaration declaration, Limit limit) {
        Class<?> returned = declaration.returnType().toClass();
        boolean suspends = KotlinDetector.isSuspendingFunction(declaration.method());
        if (suspends || COROUTINE_TYPES.contains(returned.getName())) {
            require(declaration, OptionalClass.COROUTINES);
        }
        ReactiveAdapter adapter = ReactiveAdapterRegistry.getSharedInstance().getAdapter(returned);
        if (suspends) {
            require(declaration, OptionalClass.KOTLIN_REFLECT);
            ReactiveType type = Objects.requireNonNull(reactiveTypeOf(declaration));
            return type.isMultiValue()
                    ? new PublisherMethod(limit, type, propagation.get())
                    : new CoroutineMethod(limit, type, propagation.get());
        }
        if (declaration.runsOnExecutor(beans)) {
            return new BlockingMethod(limit, Ending.AFTER_AWAITING);
        }
        if (CompletionStage.class.isAssignableFrom(returned)) {
            requireReturnable(declaration, CompletableFuture.class);
            return new FutureMethod(limit, propagation.get());
        }
        if (adapter != null || Flow.Publisher.class.isAssignableFrom(returned)) {
            require(declaration, OptionalClass.REACTOR);
        }
        if (adapter == null) {
            boolean isOpen = returned.isAssignableFrom(CompletableFuture.class);
            return new BlockingMethod(limit, isOpen ? Ending.AS_THE_RESULT_SHOWS : Ending.ON_RETURN);
        }
        requireReturnable(declaration, adapter.getReactiveType());
        return switch (returned.getName()) {
            case KOTLIN_FLOW -> new FlowMethod(limit, propagation.get());
            case KOTLIN_DEFERRED -> new CoroutineMethod(limit, new ReactiveType(adapter, false), propagation.get());
            default -> new PublisherMethod(limit, new ReactiveType(adapter, false), propagation.get());
        };
    }

    /** What stands outside the method's cache, if it has one. */
    public MethodInterceptor aroundCache(Declaration declaration, Limit limit) {
        // Not read before a cached call, since the annotations mean nothing unless caching is enabled.
        Supplier<Boolean> sync = SingletonSupplier.of(() -> hasSyncCache(declaration))::obtain;
        return new CachedMethod(limit, reactiveTypeOf(declaration), sync::get, propagation);
    }

    private static boolean hasSyncCache(Declaration declaration) {
        var operations = new AnnotationCacheOperationSource(false)
                .getCacheOperations(declaration.method(), declaration.beanClass());
        return operations != null
                && operations.stream().anyMatch(each -> each instanceof CacheableOperation read && read.isSync());
    }

    /** Null for a method that advice does not see as reactive. */
    private static @Nullable ReactiveType reactiveTypeOf(Declaration declaration) {
        Class<?> returned = declaration.returnType().toClass();
        ReactiveAdapter adapter = ReactiveAdapterRegistry.getSharedInstance().getAdapter(returned);
        if (KotlinDetector.isSuspendingFunction(declaration.method())) {
            return new ReactiveType(isStream(returned, adapter) ? adapter : null, true);
        }
        return adapter == null || CompletionStage.class.isAssignableFrom(returned)
                ? null
                : new ReactiveType(adapter, false);
    }

    /** Whether the method waits, runs and is rejected on its caller's thread. */
    public static boolean isBlocking(LimitedCall call) {
        return call instanceof BlockingMethod blocking && blocking.ending() != Ending.AFTER_AWAITING;
    }

    /** The results of a {@code suspend} function that Spring flattens into its publisher. */
    private static boolean isStream(Class<?> returned, @Nullable ReactiveAdapter adapter) {
        return adapter != null
                && adapter.isMultiValue()
                && (returned.getName().equals(KOTLIN_FLOW) || Publisher.class.isAssignableFrom(returned));
    }

    /** The result is made before the method runs, so it cannot be of the method's own subtype. */
    private static void requireReturnable(Declaration declaration, Class<?> made) {
        Class<?> returned = declaration.returnType().toClass();
        if (!returned.isAssignableFrom(made)) {
            throw new LimiterSetupException(
                    declaration.where() + " returns " + returned.getSimpleName()
                            + ", which a limiter cannot make for a call that has to wait.",
                    "Declare that it returns " + made.getSimpleName() + ".");
        }
    }

    private void require(Declaration declaration, OptionalClass needed) {
        if (!needed.isPresent(beans.getBeanClassLoader())) {
            throw new LimiterSetupException(
                    declaration.where() + " is asynchronous, and its permit cannot be held until its work ends without "
                            + needed.dependency() + ".",
                    "Add that dependency.");
        }
    }
}
