package io.github.concurrencylimiter.spring.kafka;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.util.ReflectionUtils;

/** What Spring Kafka lets an application set, but has no public getter for. */
public enum KafkaField {
    FACTORY_ERROR_HANDLER(AbstractKafkaListenerContainerFactory.class, "commonErrorHandler"),
    FACTORY_ROLLBACK_PROCESSOR(AbstractKafkaListenerContainerFactory.class, "afterRollbackProcessor"),
    ENDPOINT_ERROR_HANDLER(MethodKafkaListenerEndpoint.class, "errorHandler"),
    ENDPOINT_METHOD_FACTORY(MethodKafkaListenerEndpoint.class, "messageHandlerMethodFactory");

    private final Class<?> owner;
    private final String fieldName;

    KafkaField(Class<?> owner, String fieldName) {
        this.owner = owner;
        this.fieldName = fieldName;
    }

    @Nullable
    Object of(Object target) {
        return ReflectionUtils.getField(field(), target);
    }

    private Field field() {
        Field field = ReflectionUtils.findField(owner, fieldName);
        if (field == null) {
            throw new IllegalStateException(
                    "In this release of Spring Kafka, " + owner.getSimpleName() + " has no field " + fieldName);
        }
        ReflectionUtils.makeAccessible(field);
        return field;
    }

    /** For a native image. */
    public static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            for (KafkaField each : values()) {
                hints.reflection().registerField(each.field());
            }
        }
    }
}
