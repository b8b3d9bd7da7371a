package io.github.concurrencylimiter.spring.redis;

import static java.util.Objects.requireNonNull;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.lettuce.core.AbstractRedisClient;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** What Spring Data Redis, and Boot for it, have made. Their types are named as text, since the two Boots differ. */
public final class SpringDataRedis {

    static final String FACTORY = "org.springframework.data.redis.connection.RedisConnectionFactory";
    static final String LETTUCE_FACTORY = "org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory";
    static final String NATIVE_CLIENT = "getRequiredNativeClient";
    static final List<String> CONNECTION_DETAILS = List.of(
            "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");

    private static final String BOOTS_FACTORY = "redisConnectionFactory";

    private SpringDataRedis() {}

    /** For an application that has Jedis. Boot prefers Lettuce, which may be there only for the limiter. */
    public static void requireChoiceOfClient(ConfigurableApplicationContext context) {
        if (isMadeByBoot(context.getBeanFactory(), BOOTS_FACTORY, "Lettuce")
                && !context.getEnvironment().containsProperty("spring.data.redis.client-type")) {
            throw new LimiterSetupException(
                    "The application has Jedis, but limiter-redis brings Lettuce, and Spring Boot prefers that.",
                    "Set spring.data.redis.client-type to jedis, or to lettuce. The limiter works with either.");
        }
    }

    static Optional<Class<?>> type(String name, ConfigurableListableBeanFactory beans) {
        return ClassUtils.isPresent(name, beans.getBeanClassLoader())
                ? Optional.of(ClassUtils.resolveClassName(name, beans.getBeanClassLoader()))
                : Optional.empty();
    }

    /** Empty unless the factory is Lettuce's. */
    static Optional<AbstractRedisClient> clientOf(Object factory, ConfigurableListableBeanFactory beans) {
        return type(LETTUCE_FACTORY, beans)
                .filter(type -> type.isInstance(factory))
                .map(type -> {
                    if (factory instanceof Lifecycle lifecycle && !lifecycle.isRunning()) {
                        lifecycle.start();
                    }
                    Method getter = ClassUtils.getMethod(type, NATIVE_CLIENT);
                    return (AbstractRedisClient) requireNonNull(ReflectionUtils.invokeMethod(getter, factory));
                });
    }

    /** Whether Boot made this factory, with the library of that name. */
    static boolean isMadeByBoot(ConfigurableListableBeanFactory beans, String factory, String library) {
        return beans.containsBeanDefinition(factory)
                && String.valueOf(beans.getBeanDefinition(factory).getFactoryBeanName())
                        .matches("org\\.springframework\\.boot\\..*\\." + library + "ConnectionConfiguration");
    }

    /** The name of connection details that come from elsewhere than the settings, such as Docker Compose. */
    static Optional<String> detailsBesideTheSettings(ConfigurableListableBeanFactory beans) {
        return CONNECTION_DETAILS.stream()
                .flatMap(name -> type(name, beans).stream())
                .flatMap(type -> Stream.of(beans.getBeanNamesForType(type)))
                .filter(name -> !beans.getBean(name)
                        .getClass()
                        .getName()
                        .matches("org\\.springframework\\.boot\\..*\\.Properties\\w+"))
                .findFirst();
    }
}
